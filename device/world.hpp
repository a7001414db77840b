// One world's arrays, as kernels see them. world_arrays.hpp gives their sizes and roles.
#pragma once

#include "device/exchange.hpp"
#include "kernels/contact/stone.hpp"
#include "kernels/contact/stone_law.hpp"
#include "kernels/neighbours/cell_grid.hpp"
#include "kernels/voxel/solid.hpp"

namespace berm {

/// What bore on a particle in the last solve.
enum Touch : std::uint32_t {
  touches_anything = 1U << 0U,
  touches_ground = 1U << 1U,
  touches_own_tool = 1U << 2U,
  is_crushed = 1U << 3U,  ///< Forced into the ground.
  is_off_map = 1U << 4U,
  is_hemmed = 1U << 5U,  ///< Against a body that feels it.
};

/// Where moving soil belongs: 0 outside every zone, else 1 + 2·zone, plus 1 for deadload.
using Membership = int;
/// Of a grain that lines a resolved bed. It never moves, and is in no zone.
inline constexpr Membership in_lining = -1;

BERM_INLINE int zone_of(Membership membership) {
  return membership == 0 ? none : (membership - 1) / 2;
}

/// What the solver does not need of a particle.
struct Particle {
  Blend mass;  ///< Zero once it is gone; the next sort drops it.
  std::uint32_t id;
  int previous;  ///< Its index when the contacts were last listed, or `none`.
  float rest_time;
  float flight_time;  ///< Since anything last bore on it.
  Membership membership;
  std::uint32_t touches;
};

/// A voxel's fluidized mass, with the centre of that mass.
struct Parcel {
  Blend mass;
  Float3 position;
  Float3 velocity;
  float flight_time;
  Membership membership;
  std::uint32_t touches;
  int recipient;  ///< The particle that it offers its mass to in this step, or `none`.
};

/// A contact as its first particle remembers it.
struct Contact {
  int partner;  ///< A particle, or the complement of a boundary feature.
  int colour;   ///< While contacts are being coloured, its place in `Work::colour_fill`.
};

/// A contact while it is being set up.
struct alignas(16) NewContact {
  int a;
  int b;  ///< A particle, or the complement of a boundary point.
  /// The slot of last step's impulse, negated if a and b have changed places. Of stones, the
  /// touchpoint.
  int source;
  int colour;  ///< Or `none`. Colouring turns it into its rank in `Work::colour_fill`.
};

/// A pair of stones while it is being set up. Its first contact is still the last step's.
struct NewPair {
  StonePair pair;
  int old_touches;
  int touchpoint;  ///< The first of its own.
};

/// The slot before the contacts' impulses holds zeros, for new contacts to start from.
inline constexpr int no_impulse = 0;
inline constexpr int first_impulse = 1;

/// Colours 0 to 62 hold particle pairs and 64 to 70 boundary contacts. The last of each kind takes
/// any that are left over, and is solved by one thread.
inline constexpr int first_boundary_colour = 64;
inline constexpr int colour_count = 72;
/// Rows that pad a colour act on two idle particles each, which follow the real ones.
inline constexpr int idle_particles = 2 * rows_per_block;

/// A list of neighbours is written a vector at a time, which may run this far past its room.
inline constexpr int neighbour_slack = 8;

/// The rows of one colour.
struct Pass {
  int colour;
  int first;
  int count;
  int loaded;  ///< Those that bore a load in the last step. They come first.
};

/// A call for the tiles round a column, and for its bricks from one level to another.
struct Request {
  int x;
  int y;
  int low_level;
  int high_level;
};

struct Slide {
  int column;
  int ticks;  ///< Negative where it would slide but for a tool.
  Descent descent;
};

struct Bounds {
  Float3 low;
  Float3 high;
};
/// Shapes are searched in runs of this many. Those of one body lie together.
inline constexpr int shapes_per_run = 6;

/// A contact on a body that the soil moves within the step.
struct Lever {
  int row;
  int shape;
  Float3 arm;       ///< From the body's centre.
  Float3 belt;      ///< The surface's velocity for a unit of the sprocket's spin.
  Float3 velocity;  ///< As the host predicted it.
};

struct AssemblyWork {
  int levers;
  int pivoted;  ///< In the last sweep.
};

struct Counters {
  Mass left[max_soils];  ///< What has left the map.
  std::uint32_t next_id;
  int particles;
  int contact_owners;  ///< The particles that there were when the contacts were listed.
  int contacts;
  int impulses;  ///< The contacts that there were at the last solve.
  int parcels;
  int bricks;
  int awake;
};

/// How the step in hand is getting on.
struct Work {
  Status status;
  CellGrid grid;
  Bounds box;  ///< Round the centres of the particles in that grid.
  int contacts;
  int touching_contacts;
  int boundary_points;
  int touchpoints;
  int requests;
  int next_press;
  int changes;
  int uncoloured[2];
  int colour_fill[2 * colour_count];  ///< Of each colour: the loaded rows, and the open ones.
  int pass_count;
  int pair_rows;  ///< Padding included, as in the next.
  int rows;
  Pass passes[colour_count];
  int levers;
  /// Sleeping grains that nothing awake can touch. They come last, and most stages stop short of
  /// them. This alone is carried from step to step.
  int dormant;
};

/// The counts that a model fixes.
struct Census {
  int shapes = 0;
  int zones = 0;
  int presses = 0;
  int other_soils = 0;  ///< The most that any of the worlds has.
  // The rest is of the particles model.
  bool resolved = false;
  int assemblies = 0;
  int ports = 0;
  int tableau = 0;
  bool stony = false;  ///< Whether some grains are polyhedra.
};

struct World {
  Span<Command> command;
  Span<MovingShape> shapes;
  Span<int> feels_particles;  ///< For each shape.
  Span<Press> presses;
  Span<ActiveZone> zones;
  Span<ShapeLink> links;
  Span<Assembly> assemblies;
  Span<Port> ports;
  Span<double> tableau;
  Span<Report> report;
  Span<ZoneReport> zone_reports;
  Span<PressReport> press_reports;
  Span<ShapeLoad> shape_loads;
  Span<ColumnChange> changes;

  Span<Counters> counters;
  Span<Sphere> spheres;
  Span<Motion> motions;
  Span<Particle> particles;
  Span<int> contact_starts;
  Span<Contact> contacts;
  Span<Impulse> impulses;
  Span<Parcel> parcels;
  Surface surface;
  Solid solid;
  Span<int> awake;
  Span<Stone> stones;  ///< By their ids, so no sort moves them.
  Span<int> pair_starts;
  Span<StonePair> pairs;
  Span<Float3> arms;  ///< Of each contact, from its first stone's centre.

  Span<float> own_survey;
  Span<Work> work;
  Span<Mass> cut_mass;
  Span<Bounds> bounds;
  Span<int> cell_starts;
  Span<int> parcel_starts;
  Span<int> entries;
  Span<int> order;
  Span<int> marks;
  Span<Sphere> spare_spheres;
  Span<Motion> spare_motions;
  Span<Particle> spare_particles;
  Span<Parcel> spare_parcels;
  Span<float> pores;
  Span<Quad<float>> materials;  ///< Where soils mix: friction, rolling resistance and cohesion.
  Span<int> neighbours;
  Span<BoundaryPoint> boundary_points;
  Span<int> boundary_features;
  Span<NewContact> new_contacts;
  Span<int> uncoloured;  ///< Two lists of contacts to colour, and then each row's contact.
  Span<std::uint64_t> used_colours;
  Span<std::uint64_t> bids;
  Span<RowBlock> rows;
  Span<RowLinks> row_links;
  Span<Request> requests;
  Span<Slide> slides;
  Span<int> changed;
  Span<Lever> levers;
  Span<AssemblyWork> assembly_work;
  Span<StoneFrame> frames;
  Span<Touchpoint> touchpoints;
  Span<float> balls;  ///< For the search, as `Balls` lays them out.
  Span<NewPair> new_pairs;
  Span<ArmBlock> arm_blocks;

  int capacity[buffer_count];
};

BERM_INLINE int capacity_of(const World& world, Buffer buffer) {
  return world.capacity[static_cast<int>(buffer)];
}

BERM_INLINE bool mixes_soils(const World& world) { return world.surface.site.other_soils > 0; }

BERM_INLINE bool is_stony(const World& world) { return world.stones.size > 0; }

/// The particles that take part in a step. They come first.
BERM_INLINE int active_particles(const World& world) {
  return world.counters[0].particles - world.work[0].dormant;
}

/// A grain that sleeps, or is pinned, has no inverse mass.
BERM_INLINE bool is_frozen(const World& world, int particle) {
  return world.motions[particle].linear.scalar == 0;
}

}  // namespace berm
