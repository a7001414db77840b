// The arrays of one world's meshfree solids, and what the host and the device tell each other.
#pragma once

#include "device/mls/records.hpp"
#include "device/world.hpp"
#include "kernels/mls/contact_spring.hpp"
#include "kernels/mls/deformation.hpp"
#include "kernels/mls/panel.hpp"
#include "kernels/plasticity/return_map.hpp"

namespace berm {

/// What never changes of a pseudo-particle.
template <class Real>
struct PointOf {
  Vec3<Real> position;  ///< At the start.
  Real volume;
  Real mass;                 ///< Zero inside a body.
  Real per_mass;             ///< Of the soil that fills its volume.
  Vec3<Real> area;           ///< Its share of the surface, times the outward normal.
  Symmetric<Real> freedom;   ///< Projects on the directions in which it is not held.
  Real driven;               ///< 1 if it is held to the loads' motion, and 0 if it is held still.
  ShapeWeights<Real> reach;  ///< The sizes of its own weights, summed.
  Real smoothing;            ///< The stress for a unit of roughness, Pa.
  Real swell;                ///< It dilates no further than to this many times its first volume.
};
using SolidPoint = PointOf<float>;

template <class Real>
struct StateOf {
  Vec3<Real> displacement;
  Vec3<Real> velocity;
  Vec3<Real> reaction;  ///< What its holds exerted in the last step, N.
  Vec3<Real> gain;      ///< Of velocity, in the last step.
  Tensor<Real> relaxed;
  Vec3<Real> relaxed_roughness;
  Hardening<Real> hardening;
  Symmetric<Real> stress;  ///< Cauchy's, positive in tension.
  Real flow;               ///< The equivalent plastic shear strain so far.
  Real opened;  ///< The logarithmic volume strain of the gaps that tension has left in it.
};
using SolidState = StateOf<float>;

/// Who neighbours whom, which goes both ways. A block lists how far along the array its particles'
/// neighbours lie, and where a particle has none that far its weights are zero.
struct Neighbourhoods {
  Span<const int> starts;  ///< Of each block's offsets.
  Span<const int> offsets;
  Blocks<ShapeWeights> inward;   ///< A block for each offset: the neighbour's in the particle.
  Blocks<ShapeWeights> outward;  ///< The particle's in the neighbour.
  Span<const int> block_starts;
  Span<const int> blocks;  ///< For each block, those that hold a neighbour.
};

/// What a pseudo-particle's contacts need of it.
struct SolidSite {
  int part;
  int tie;     ///< The shape that it starts inside, or `none`.
  float grip;  ///< See `ContactSpring`.
  float area;  ///< m²
};

/// One of the world's solids.
struct SolidPart {
  float spacing;
  float friction;
  int is_free;
  int first_facet;
};

/// The corners of a `Panel`.
struct SolidFacet {
  int corners[4];
};

/// Particles, and then facets, each have this many slots for contacts.
inline constexpr int slots_per_site = 2;
/// Panels are searched in runs of this many.
inline constexpr int panels_per_run = 32;

inline constexpr int ground_partner = -1;
inline constexpr int solid_partner = -2;

/// What a contact keeps from step to step.
struct SolidContact {
  int partner;  ///< A shape, or one of the above.
  int facet;    ///< Its own or its partner's, or `none`.
  PanelPlace place;
  Float3 normal;
  float gap;
  Float3 impulse;
};

/// A contact in the iteration.
struct SolidRow {
  ContactSpring spring;
  int slot;
  int count;
  int particles[5];
  float shares[5];
  int shape;        ///< Or `none`.
  Float3 velocity;  ///< Of that, as the host predicted it.
  Float3 arm;       ///< From its body's centre.
  Float3 belt;      ///< The surface's velocity for a unit of the sprocket's spin.
  float ballast;    ///< The mass that it adds to the body while the iteration lasts.
};

/// What the contacts do to a particle, in fixed point.
struct SolidPush {
  std::int64_t sum[3];
};

/// A particle's constraints for one step, if nothing were to move in it.
template <class Real>
struct PosedPoint {
  Deformation<Real> deformation;
  Symmetric<Real> strain;
  Vec3<Real> roughness;
  Hardening<Real> hardening;
  Real smoothing;       ///< Times the first volume, as is the next.
  Real most_smoothing;  ///< N m
  Real volume;          ///< Relaxed, and without its gaps.
  Real opened;
  Real lost_dilation;
};

template <class Real>
struct Balance {
  Vec3<Real> momentum;  ///< With the step's loads, and without its stresses.
  Real mobility;        ///< The preconditioner, 1/kg.
};

struct SolidRules {
  float step;       ///< s
  float tolerance;  ///< m/s
  int most_iterations;
  float per_impulse_unit;  ///< The fixed-point units in 1 N s.
  float per_mass_unit;     ///< Those in 1 kg of ballast.
  float per_arm_unit;      ///< 1/m
};

/// What acts on the solids in a step.
struct SolidLoads {
  Float3 gravity{};
  float pressure = 0;  ///< On their whole surface, Pa.
  /// A driven particle's velocity is `drive` plus `stretching` times its first position.
  Float3 drive{};
  Tensor<float> stretching{};
  /// The step's strain becomes pre-stress, and nothing moves.
  int settles = 0;
  int finds_reactions = 1;
};

/// How the solids act on a shape.
struct SolidLink {
  int yields;  ///< Whether forces move its body, or its belt.
  int port;    ///< The first of its body's six: forces, and then torques about `centre`.
  int belt;    ///< The port of the sprocket that moves its surface. Either may be `none`.
  float belt_spin;
  Float3 centre;
  Float3 axle;  ///< Of that sprocket, as long as its radius. Zero if there is none.
};

/// What a shape's contacts weigh in the iteration, about its body's centre.
struct SolidBallast {
  Moments moments;
  std::int64_t belt;
};

struct SolidLoad {
  Impulses impulses;  ///< About its body's centre.
  std::int64_t belt;
};

/// Bodies that move together. Their ports fill whole blocks.
struct SolidAssembly {
  int first_port;
  int ports;
  /// Of its mobility, which has a column of `ports` for each port and then for each bounded row.
  int first_entry;
  /// Those rows. The first half of their tableau's ports bring in what the bodies' ports do to
  /// them.
  Assembly rows;
};

template <class Real>
struct PortOf {
  Real predicted;  ///< The impulse that the host reckoned with.
  Real reach;      ///< What a unit of its speed counts for in the residual.
  Real cause;
  Real effect;
  Real probe;
};

enum class SolidFault : int { no_fault, inverted, unconverged };

struct SolidReport {
  SolidFault fault;
  int culprit;  ///< The particle at fault.
  Float3 place;
  int contacts;
  int iterations;
  float residual;  ///< The most velocity that an unbalanced force would give in the step.
  float max_speed;
  // The iteration's own.
  int done;
  int stalled;  ///< The iterations since the residual last halved, to the next.
  float least_residual;
  float momentum;
  float stride;
};

struct SolidView {
  SolidRules rules;
  int count;
  // Shared by the worlds of a model.
  Blocks<PointOf> points;
  Blocks<Elastoplastic> materials;
  Neighbourhoods near;
  Span<const SolidSite> sites;
  Span<const SolidPart> parts;
  Span<const SolidFacet> facets;
  // State.
  Planes<StateOf> states;
  Span<int> contact_counts;
  Span<SolidContact> contacts;
  Span<Panel> panels;
  // Scratch.
  Blocks<PosedPoint> posed;
  Blocks<Balance> balances;
  Planes<Vec3> velocities;
  Planes<Vec3> probes;  ///< Where the next residual is taken.
  Planes<Slopes> pulls;
  Planes<Vec3> resistances;  ///< Only with stored products.
  Span<SolidPush> pushes;
  Span<int> touched;  ///< For each block, whether it has a contact.
  Span<int> moved;    ///< For each block, the iteration that first sees its latest probes,
  Span<int> pulled;   ///< and that which found its latest pulls.
  Span<int> row_starts;
  Span<Bounds> panel_runs;
  Span<Bounds> bounds;  ///< Of the shapes.
  Span<SolidRow> rows;
  // Outbound.
  Span<SolidReport> report;
  Span<SolidBallast> ballasts;  ///< For each shape, as is the next.
  Span<SolidLoad> shape_loads;
  // Inbound, for one launch.
  SolidLoads loads;
  Span<const World> ground;  ///< What free solids rest on; may be empty.
  Span<const MovingShape> shapes;
  Span<const SolidLink> links;
  Span<const SolidAssembly> assemblies;
  Span<const int> port_owners;  ///< The assembly of each block of ports.
  Blocks<PortOf> ports;
  Span<std::int64_t> port_sums;
  Span<const float> mobility;
  Span<Port> bounded_rows;
  Span<double> tableau;
};

BERM_INLINE Planes<Vec3> displacements_of(const SolidView& s) { return s.states.from<Vec3>(0); }
BERM_INLINE Planes<Vec3> old_velocities_of(const SolidView& s) { return s.states.from<Vec3>(3); }

BERM_INLINE Float3 position_of(const SolidView& s, int i) {
  return load<float>(s.points, i).position + load<float>(displacements_of(s), i);
}

/// The greatest of some values, and the first particle that has it.
struct Worst {
  float value = 0;
  int particle = 0;

  BERM_METHOD void merge(const Worst& other) {
    if (other.value > value || (other.value == value && other.particle < particle)) *this = other;
  }
};

/// NaN counts as the greatest.
template <class L>
BERM_INLINE void note_worst(Worst& worst, L values, int first) {
  values = smaller(values, splat<L>(1e30F));
  if (!any_lane(values >= worst.value && values > 0)) return;
  for (int lane = 0; lane < lane_width<L>; ++lane) {
    worst.merge({lane_value(values, lane), first + lane});
  }
}

/// A particle takes some tens of nanoseconds in a phase.
inline constexpr int solid_grain = 256;

template <class Team>
BERM_INLINE int lane_groups(const SolidView& s) {
  return blocks_for(s.count) * (block_particles / Team::lanes);
}

/// Calls `body(i, worst)` with the first particle of each group of lanes, padding included.
template <class Team, class Body>
BERM_STAGE Worst over_lanes(Team& team, const SolidView& s, Body body) {
  return team.reduce(
      lane_groups<Team>(s), Worst{},
      [=](int group, Worst& worst) { body(group * Team::lanes, worst); },
      solid_grain / Team::lanes);
}

/// The same for `body(i)`.
template <class Team, class Body>
BERM_STAGE void for_lanes(Team& team, const SolidView& s, Body body) {
  team.for_each(
      lane_groups<Team>(s), [=](int group) { body(group * Team::lanes); },
      solid_grain / Team::lanes);
}

}  // namespace berm
