// How much soil lies above a target surface, and how much is missing below it.
#pragma once

#include "device/sensors/moving_soil.hpp"
#include "device/sensors/sensor_kernel.hpp"
#include "kernels/mls/panel.hpp"
#include "kernels/sensors/float_bits.hpp"
#include "kernels/sensors/level_grid.hpp"

namespace berm {

/// What a target's plane is laid on.
enum class TargetBase : int { level, survey, raster };

/// A region's edges are whole numbers of these parts of a column.
inline constexpr int parts_per_column = 4096;
/// Volumes are summed in these parts of a tick of a column. 2²² columns cannot overflow a sum.
inline constexpr int parts_per_tick = 256;

/// [low, high) along x or y, in `parts_per_column`.
struct Reach {
  std::int64_t low;
  std::int64_t high;
};

struct CutFillJob {
  int blank;
  Reach along_x;
  Reach along_y;
  ColumnRect columns;  ///< All that the region touches.
  TargetBase base;
  Site raster;
  /// The target is this many ticks above its base at column (0, 0), and rises so many a column.
  double offset;
  double rise_x;
  double rise_y;
  SoilValues swell;    ///< Each soil's loose volume over its bank volume.
  double part_volume;  ///< m³
  LevelGrid grid;      ///< Of the errors.
  Span<double> cut;    ///< One, as are the next two.
  Span<double> fill;
  Span<double> moving;
  Span<float> errors;  ///< May be empty.
  Span<const Panel> panels;
  /// Scratch for their heights over `columns` and a rim of one more, if any of them are ground.
  Span<int> tops;
};

/// Its place in `tops`, or `none`.
BERM_INLINE int top_of(const CutFillJob& job, int x, int y) {
  const ColumnRect& inner = job.columns;
  const ColumnRect all{inner.x0 - 1, inner.y0 - 1, inner.x1 + 1, inner.y1 + 1};
  if (job.tops.size == 0 || !has_column(all, x, y)) return none;
  return (y - all.y0) * (all.x1 - all.x0) + x - all.x0;
}

template <class Team>
BERM_STAGE void find_tops(Team& team, const Site& site, const CutFillJob& job) {
  team.for_each(job.tops.size, [&](int i) { job.tops[i] = no_ground; });
  team.for_each(job.panels.size, [&](int i) {
    const Panel& panel = job.panels[i];
    if (panel.is_free != 0) return;
    const Sphere& bound = panel.bound;
    const auto column = [&](float at) { return floor_to_int(at * site.voxels_per_metre); };
    const auto centre = [&](int at) {
      return (static_cast<float>(at) + 0.5F) / site.voxels_per_metre;
    };
    const int east = smaller(column(bound.centre.x + bound.radius), job.columns.x1);
    const int north = smaller(column(bound.centre.y + bound.radius), job.columns.y1);
    const int west = larger(column(bound.centre.x - bound.radius), job.columns.x0 - 1);
    for (int y = larger(column(bound.centre.y - bound.radius), job.columns.y0 - 1); y <= north;
         ++y) {
      for (int x = west; x <= east; ++x) {
        visit_height(panel, centre(x), centre(y), [&](float top) {
          team.fetch_max(job.tops[top_of(job, x, y)], to_ticks(site, top));
        });
      }
    }
  });
}

/// Ticks above the target, or `no_ground` where there is no ground or no target. `under`
/// is what the target is laid on.
BERM_FN int excess_at(const Surface& surface, const Site& under, const CutFillJob& job, int x,
                      int y) {
  constexpr double farthest = 5e8;  // Ticks. With any real height, it leaves room in an int.
  int height = height_of(surface, x, y);
  if (height == no_ground && top_of(job, x, y) != none) height = job.tops[top_of(job, x, y)];
  const int base = job.base == TargetBase::level ? 0 : surveyed_height(under, x, y);
  if (height == no_ground || base == no_ground) return no_ground;
  const double target = base + job.offset + x * job.rise_x + y * job.rise_y;
  return height - static_cast<int>(floor(clamped(target, -farthest, farthest) + 0.5));
}

/// The parts of a column that lie within the reach.
BERM_INLINE std::int64_t parts_within(const Reach& reach, int column) {
  const std::int64_t low = std::int64_t{column} * parts_per_column;
  return smaller(low + parts_per_column, reach.high) - larger(low, reach.low);
}

BERM_INLINE bool holds(const Reach& reach, const Site& site, float coordinate) {
  const double part = static_cast<double>(coordinate * site.voxels_per_metre) * parts_per_column;
  return part >= static_cast<double>(reach.low) && part < static_cast<double>(reach.high);
}

struct Volumes {
  std::int64_t cut;
  std::int64_t fill;
  std::int64_t moving;

  BERM_METHOD void merge(const Volumes& other) {
    cut += other.cut;
    fill += other.fill;
    moving += other.moving;
  }
};

BERM_INLINE void add_column(const Surface& surface, const Site& under, const CutFillJob& job, int i,
                            Volumes& sum) {
  const int width = job.columns.x1 - job.columns.x0;
  const int x = job.columns.x0 + i % width;
  const int y = job.columns.y0 + i / width;
  const int excess = excess_at(surface, under, job, x, y);
  if (excess == no_ground) return;
  const std::int64_t volume = excess * parts_within(job.along_x, x) * parts_within(job.along_y, y) /
                              (parts_per_column * parts_per_column / parts_per_tick);
  sum.merge(volume > 0 ? Volumes{volume, 0, 0} : Volumes{0, -volume, 0});
}

BERM_INLINE void add_moving(const World& w, const CutFillJob& job, int i, Volumes& sum) {
  const Float3& point = moving_position(w, i);
  const Site& site = w.surface.site;
  if (!holds(job.along_x, site, point.x) || !holds(job.along_y, site, point.y)) return;
  sum.moving += to_fixed(sum_over(moving_mass(w, i), job.swell) *
                         (static_cast<float>(parts_per_tick) / bank_mass_per_tick));
}

/// Between the columns' centres, as `ground_at` has it.
BERM_FN float error_at(const Surface& surface, const Site& under, const CutFillJob& job,
                       const Float3& point) {
  const Site& site = surface.site;
  const float grid_x = fused(point.x, site.voxels_per_metre, -0.5F);
  const float grid_y = fused(point.y, site.voxels_per_metre, -0.5F);
  const int west = floor_to_int(grid_x);
  const int south = floor_to_int(grid_y);
  const float u = grid_x - static_cast<float>(west);
  const float v = grid_y - static_cast<float>(south);
  int ticks[4];
  for (int i = 0; i < 4; ++i)
    ticks[i] = excess_at(surface, under, job, west + i % 2, south + i / 2);
  const int own = v < 0.5F ? (u < 0.5F ? ticks[0] : ticks[1]) : (u < 0.5F ? ticks[2] : ticks[3]);
  if (own == no_ground) return no_reading();
  float h[4];
  for (int i = 0; i < 4; ++i) h[i] = to_metres(site, ticks[i] == no_ground ? own : ticks[i]);
  return between(h[0], h[1], h[2], h[3], u, v, site.voxels_per_metre).height;
}

struct CutFillKernel {
  static constexpr int id = static_cast<int>(SensorKernelId::cut_fill);
  using Job = CutFillJob;
  using Arguments = SensorArguments<Job>;

  template <class Team>
  BERM_STAGE void run(Team& team, const Arguments& arguments, int group) {
    const Job& job = arguments.jobs[group];
    if (job.blank != 0) {
      team.for_each(job.errors.size, [&](int cell) { job.errors[cell] = no_reading(); });
      team.single([&] { job.cut[0] = job.fill[0] = job.moving[0] = no_volume(); });
      return;
    }
    const World& w = arguments.worlds[group];
    if (job.tops.size > 0) find_tops(team, w.surface.site, job);
    Site under = job.base == TargetBase::raster ? job.raster : w.surface.site;
    under.hole_count = 0;
    const int columns = column_count(job.columns);
    const Volumes all = team.reduce(columns + moving_count(w), Volumes{}, [&](int i, Volumes& sum) {
      if (i < columns) {
        add_column(w.surface, under, job, i, sum);
      } else {
        add_moving(w, job, i - columns, sum);
      }
    });
    team.single([&] {
      job.cut[0] = static_cast<double>(all.cut) * job.part_volume;
      job.fill[0] = static_cast<double>(all.fill) * job.part_volume;
      job.moving[0] = static_cast<double>(all.moving) * job.part_volume;
    });
    const LevelGrid& grid = job.grid;
    team.for_each(job.errors.size, [&](int cell) {
      job.errors[cell] = error_at(w.surface, under, job,
                                  cell_centre(grid, cell % grid.columns, cell / grid.columns));
    });
  }
};

}  // namespace berm
