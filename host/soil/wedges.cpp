// Follows the failure plane from the cutting edge to where it leaves the ground, along a line for
// each voxel of the tool's width. A few neighbouring lines make a wedge.
#include "host/soil/wedges.hpp"

#include <algorithm>

#include "host/soil/earth_pressure.hpp"

namespace berm {
namespace {

constexpr double steepest_failure = 80 * one_degree;
constexpr double steepest_ground = 65 * one_degree;
/// Ground this many voxels under the plane has parted from it.
constexpr double parting = 0.25;
constexpr int lines_per_wedge = 3;
/// The ground's slope is read over at least this many voxels, and from this near above it.
constexpr int least_chord = 4;
/// A plane that has not come out after this many voxels never will.
constexpr int longest_wedge = 400;

/// What one line finds. Lengths are in plan.
struct Line {
  double clearance = 0;  ///< Of the edge above the ground.
  double parted = 0;     ///< Where the ground is clearly below the plane.
  double exit = 0;       ///< Where the plane would leave uncut ground.
  SoilState soil{};      ///< Along that.
};

/// The ground ahead of a point of the edge, a voxel at a time. Several searches read each height.
class Profile {
 public:
  void start(const WedgeQuery& query, const Vector3& edge) {
    ground_ = &query.ground;
    edge_ = edge;
    stride_ = query.model.terrain.resolution * query.frame.forward;
    known_ = 0;
  }

  [[nodiscard]] const Vector3& edge() const { return edge_; }
  [[nodiscard]] Vector3 point(double voxels) const { return edge_ + voxels * stride_; }
  GroundHeights heights(int voxels) {
    if (voxels >= std::ssize(heights_)) return ground_->heights(point(voxels));
    for (; known_ <= voxels; ++known_) heights_[known_] = ground_->heights(point(known_));
    return heights_[voxels];
  }
  double height(int voxels) { return heights(voxels).surface; }

 private:
  const SurfaceMirror* ground_ = nullptr;
  Vector3 edge_;
  Vector3 stride_;
  int known_ = 0;
  std::array<GroundHeights, 32> heights_;
};

/// A slope of the ground and the failure plane under it, as tangents.
struct Gradients {
  double ground;
  double plane;

  /// No less than the plane's under `other` ground, since it turns no faster than the ground does.
  [[nodiscard]] double steepest_plane(double other) const {
    if (other <= ground) return plane;
    const double rise = plane * (1 + other * ground) + (other - ground);
    const double run = (1 + other * ground) - plane * (other - ground);
    return run > 0 ? rise / run : unlimited;
  }
};

/// The failure plane's angle from level, over ground of any slope.
struct FailureRule {
  SeparationPlate plate;
  double soil_friction;
  double bluntness;  ///< The edge's thickness over the cut's depth.

  [[nodiscard]] double angle(double slope) const {
    const double sharp = failure_angle(plate.rake + slope, soil_friction, plate.friction_angle);
    return std::min(steepest_failure, slope + blunted_angle(sharp, soil_friction, bluntness));
  }
};

/// The gradient of the chord from `level`, over the edge, to the first ground that its own failure
/// plane clears. That plane is always steeper than the chord, so no wedge dives under a whole bank.
double chord_gradient(Profile& profile, const FailureRule& rule, const Gradients& last,
                      double voxel, double level) {
  static const double steepest = std::tan(steepest_ground);
  double gradient = 0;
  bool cleared = false;
  for (int sample = 2; sample < longest_wedge; ++sample) {
    const double ahead = sample * voxel;
    const double height = profile.height(sample);
    if (!std::isfinite(height - level)) break;
    gradient = std::clamp((height - level) / ahead, -steepest, steepest);
    // One sample further, to be past the lip that the cut has rounded off.
    if (cleared && sample >= least_chord) break;
    const double needed = (height - profile.edge().z() + parting * voxel) / ahead;
    cleared |= needed < last.steepest_plane(gradient) &&
               needed < std::tan(rule.angle(std::atan(gradient)));
  }
  return gradient;
}

/// Moves `level` with the edge, which has come `advance` forward, and returns the gradient of the
/// ground ahead.
double read_ground(const WedgeQuery& query, const FailureRule& rule, Profile& profile,
                   const Gradients& last, double advance, double& level) {
  const double voxel = query.model.terrain.resolution;
  const double edge = profile.edge().z();
  const double under = profile.height(0);
  const double near = profile.height(2);
  if (query.learning == 1 || !std::isfinite(level + under + near)) {
    level = under;
  } else if (near < edge + 2 * voxel * last.plane - parting * voxel) {
    // A wedge this short leaves the ground two voxels on uncut, and the level can be seen.
    level = std::max(under, std::min(near, 2 * near - profile.height(4)));
  } else {
    level = std::max(edge, level + advance * last.ground);
  }
  if (edge - under > least_chord * voxel) return last.ground;
  return chord_gradient(profile, rule, last, voxel, level);
}

Line follow_line(const WedgeQuery& query, Profile& profile, const Gradients& gradients) {
  const SurfaceMirror& ground = query.ground;
  const double voxel = query.model.terrain.resolution;
  const double edge = profile.edge().z();
  const double plane = gradients.plane;
  Line line{.clearance = edge - profile.height(0)};
  int samples = 0;
  int intact = 0;
  for (; samples < longest_wedge; ++samples) {
    const double lowest = edge + (samples * plane - parting) * voxel;
    const GroundHeights heights = profile.heights(samples);
    if (heights.surface < lowest) break;
    intact += heights.intact >= lowest ? 1 : 0;
  }
  if (samples == 0) return line;
  line.parted = samples * voxel;

  // The cut has rounded the lip off, so the exit is found from the ground past it.
  const double beyond = line.parted + voxel;
  const double closing = plane - gradients.ground;
  const double earliest = std::max(0.0, line.parted - voxel - parting * voxel / closing);
  const double below = edge + beyond * plane - profile.height(samples + 1);
  line.exit = std::clamp(beyond - below / closing, earliest, line.parted);
  line.soil =
      ground.soil_at(profile.point(line.exit / 2 / voxel), static_cast<double>(intact) / samples);
  return line;
}

/// Everything of the zone that follows from the pose alone.
ColumnRect footprint(const ToolFrame& frame, const ActiveZone& zone, double behind, double ahead,
                     const Terrain& terrain) {
  Eigen::AlignedBox3d box;
  for (const double along : {0.0F, zone.width}) {
    for (const double forward : {-behind, ahead}) {
      box.extend(frame.edge_start + along * frame.along + forward * frame.forward);
    }
  }
  return columns_under(terrain, box, 0);
}

/// Where the edge came from in this step, at `along` metres along it.
void sweep_wedge(const WedgeQuery& query, double along, Wedge& wedge) {
  const Vector3 travel = (query.frame.edge_start + along * query.frame.along) -
                         (query.before.edge_start + along * query.before.along);
  const double advance = travel.dot(query.frame.forward);
  if (advance < 1e-9) return;
  // A little over, so that rounding leaves no column between two steps' tracks.
  wedge.swept = static_cast<float>(1.05 * advance);
  wedge.swept_slope = static_cast<float>(-travel.z() / advance);
}

/// Sums over the lines, each weighted by its share of the width.
struct LineSums {
  FailureSurface surface;  ///< With `angle`, `depth` and `buried_middle` as weighted sums.
  double mean_angle = 0;
  bool near_ground = false;
};

void predict_wedge(const WedgeQuery& query, int index, const FailureRule& rule,
                   GroundMemory& memory, ActiveZone& zone, LineSums& sums) {
  const ToolFrame& frame = query.frame;
  const double voxel = query.model.terrain.resolution;
  const double width = query.tool.width / zone.wedge_count;
  const int lines =
      std::clamp(static_cast<int>(std::lround(width / voxel)), 1, max_lines_per_wedge);
  const auto along_of = [&](int line) { return (index + (line + 0.5) / lines) * width; };
  const double lift = query.lifts != nullptr ? (*query.lifts)[index] : 0;
  double& slope = memory.slope[index];
  const Gradients last{std::tan(slope), std::tan(rule.angle(slope))};
  std::array<Profile, max_lines_per_wedge> profiles;
  double gradient = -unlimited;
  for (int i = 0; i < lines; ++i) {
    const Vector3 edge = frame.edge_start + along_of(i) * frame.along + lift * Vector3::UnitZ();
    const Vector3 before = query.before.edge_start + along_of(i) * query.before.along;
    profiles[i].start(query, edge);
    gradient =
        std::max(gradient, read_ground(query, rule, profiles[i], last,
                                       (edge - before).dot(frame.forward), memory.level[index][i]));
  }
  const double steepest = std::atan(gradient);
  // A flatter plane cuts for good, so it is taken up slowly.
  slope = std::max(steepest, slope + query.learning * (steepest - slope));

  const double angle = rule.angle(slope);
  const double plane = std::tan(angle);
  const double ground_slope = std::tan(slope);
  const Vector3 heel = -query.tool.plate_length * frame.tip;
  Wedge& wedge = zone.wedges[index];
  wedge = {static_cast<float>(plane), 0, 0, 0, static_cast<float>(lift)};
  sweep_wedge(query, (index + 0.5) * width, wedge);
  for (int i = 0; i < lines; ++i) {
    const double along = along_of(i);
    const Vector3& edge = profiles[i].edge();
    const Line line = follow_line(query, profiles[i], {ground_slope, plane});

    wedge.length = std::max(wedge.length, static_cast<float>(line.parted));
    sums.near_ground = sums.near_ground || line.clearance < voxel ||
                       (edge + heel).z() < query.ground.height(edge + heel);

    const double share = width / lines / query.tool.width;
    const double area = line.exit * std::sqrt(1 + plane * plane) * width / lines;
    const double depth = line.exit * (plane - ground_slope);
    FailureSurface& sum = sums.surface;
    sum.angle += area * angle;
    sum.area += area;
    if (area > 0) sum.soil.approach(line.soil, area / sum.area);
    sum.depth += share * depth;
    sum.buried_middle += share * depth * along;
    sum.buried_share += depth > voxel / 100 ? share : 0;
  }
  sums.mean_angle += angle / zone.wedge_count;
}

}  // namespace

SeparationPlate separation_plate(const Body& body, const ToolGeometry& tool, const ToolFrame& frame,
                                 double fill) {
  return {frame.rake + fill * tool.opening_angle, (1 - fill) * std::atan(body.friction)};
}

void pose_zone(const ToolGeometry& tool, const ToolFrame& frame, double voxel,
               double separation_rake, ActiveZone& zone) {
  const double level_share = std::max(frame.level_share, 1e-3);
  zone.kind = ZoneKind::tool;
  zone.body = tool.body;
  zone.edge_start = to_floats(frame.edge_start);
  zone.along = to_floats(frame.along);
  zone.width = static_cast<float>(tool.width);
  zone.across = to_floats(frame.along / level_share);
  zone.forward = to_floats(frame.forward);
  zone.plan_width = static_cast<float>(tool.width * level_share);

  const double lying = std::max(std::cos(frame.rake), 1e-3);
  zone.plate_run = static_cast<float>(tool.plate_length * lying);
  zone.plate_slope = static_cast<float>(std::sin(frame.rake) / lying);
  zone.plate_slack = static_cast<float>(std::max(tool.plate_thickness / 2, voxel / 20) / lying);
  if (std::cos(frame.rake) <= 1e-3) zone.plate_run = 0;
  zone.plate_face =
      plane_through(frame.edge_start + tool.plate_thickness * frame.normal, frame.normal);
  zone.separation = plane_through(frame.edge_start, frame.plate_normal(separation_rake));
  zone.opening =
      plane_through(frame.edge_start, frame.plate_normal(frame.rake + tool.opening_angle));
  const int facets = std::min(max_cavity_planes, static_cast<int>(tool.outside.size()));
  zone.cavity_count = tool.cavity_volume > 0 ? facets : 0;
  for (int i = 0; i < zone.cavity_count; ++i) {
    const Facet& facet = tool.outside[i];
    zone.cavity[i] = plane_through(frame.edge_start + frame.direction(facet.from),
                                   frame.direction(facet.normal));
  }
  zone.rear = static_cast<float>(std::min(0.0, frame.direction(tool.top).dot(frame.forward)));
}

FailureSurface predict_wedges(const WedgeQuery& query, GroundMemory& memory, ActiveZone& zone) {
  const Model& model = query.model;
  const ToolFrame& frame = query.frame;
  const double voxel = model.terrain.resolution;
  const SeparationPlate plate =
      separation_plate(model.bodies[query.tool.body], query.tool, frame, query.fill);
  zone = {};
  pose_zone(query.tool, frame, voxel, plate.rake, zone);
  zone.wedge_count = std::clamp(static_cast<int>(query.tool.width / voxel / lines_per_wedge + 0.01),
                                1, max_wedges);
  if (query.lifts != nullptr) zone.wedge_count = max_wedges;
  // An edge that stands on end, or a plate on its back, cuts no wedge.
  if (frame.level_share < 0.2 || frame.rake < -90 * one_degree || frame.rake > 170 * one_degree)
    return {};

  if (query.learning == 1) {
    const Vector3 middle = frame.edge_start + query.tool.width / 2 * frame.along;
    memory.soil = query.ground.soil_within(middle, voxel);
  }
  LineSums sums;
  const double depth = memory.level[zone.wedge_count / 2][0] - frame.edge_start.z();
  const FailureRule rule{plate, bulk_of(model, memory.soil).friction_angle,
                         query.edge_thickness / std::max(1e-9, depth)};
  double behind = zone.plate_run;
  double ahead = 0;
  for (int i = 0; i < zone.wedge_count; ++i) {
    predict_wedge(query, i, rule, memory, zone, sums);
    behind = std::max<double>(behind, zone.wedges[i].swept);
    ahead = std::max<double>(ahead, zone.wedges[i].length);
  }
  zone.reach = static_cast<float>(ahead + 2 * query.tool.top.norm());
  if (sums.near_ground && model.terrain.exchanges_mass) {
    zone.footprint = footprint(frame, zone, behind, ahead, model.terrain);
  }

  FailureSurface surface = sums.surface;
  if (surface.buried_share == 0) return {.angle = sums.mean_angle, .soil = memory.soil};
  zone.buried = 1;
  surface.angle /= surface.area;
  surface.buried_middle /= surface.depth;
  surface.depth /= surface.buried_share;
  memory.soil.approach(surface.soil, query.learning);
  return surface;
}

}  // namespace berm
