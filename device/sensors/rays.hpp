// Cameras and lidars: one cast of each ray gives every output.
#pragma once

#include "device/sensors/sight.hpp"

namespace berm {

/// The values of a segmentation. Body i is `first_body` + i.
enum class SegmentId : int { sky, ground, loose_soil, moving_soil, first_body };

/// An output that is not wanted is empty.
struct RayJob {
  int blank;
  Fan fan;
  float range;  ///< Along a camera's axis or a lidar's beam, as are the distances.
  Scenery scenery;
  Span<std::uint64_t> marks;  ///< Scratch, for each ray.
  Span<float> distances;
  Span<std::uint8_t> colours;
  Span<int> segments;
  Span<float> points;  ///< In the lidar's frame.
};

struct Highest {
  int ticks;
  BERM_METHOD void merge(const Highest& other) { ticks = larger(ticks, other.ticks); }
};

/// A height just above all the ground, from which rays need only a few strides. A survey that would
/// take longer to search than those strides gets none.
template <class Team>
BERM_STAGE float find_ceiling(Team& team, const Surface& surface, int rays) {
  constexpr int cells_per_ray = 32;
  constexpr int margin = ticks_per_voxel / 64;
  const Site& site = surface.site;
  const int cells = site.heights.size;
  if (cells / cells_per_ray > rays) return no_hit;
  const int columns = surface.table[0].count * columns_per_tile;
  const Highest top = team.reduce(cells + columns, Highest{no_ground}, [&](int i, Highest& sum) {
    // A cell with no data comes out far below the others.
    sum.merge({i < cells ? to_ticks(site, site.heights[i])
                         : column_of(surface, {i - cells, 0, 0}).height});
  });
  return to_metres(site, top.ticks + margin);
}

BERM_FN int segment_of(const World& w, const Scenery& scenery, const Ray& ray, const RayHit& hit) {
  constexpr int thinnest_loose = ticks_per_voxel / 10;
  if (hit.met == Met::nothing) return static_cast<int>(SegmentId::sky);
  if (hit.met == Met::moving_soil) return static_cast<int>(SegmentId::moving_soil);
  if (hit.met == Met::panel) {
    const bool is_free = scenery.panels[hit.index].is_free != 0;
    return static_cast<int>(is_free ? SegmentId::moving_soil : SegmentId::ground);
  }
  if (hit.met == Met::shape) {
    return static_cast<int>(SegmentId::first_body) + scenery.shapes[hit.index].body;
  }
  const Float3 point = point_on(ray, hit.distance);
  const int x = column_under(w.surface.site, point.x);
  const int y = column_under(w.surface.site, point.y);
  const int tile = find_tile(w.surface, x, y);
  if (tile == none) return static_cast<int>(SegmentId::ground);
  const Column& column = w.surface.tiles[tile].columns[place_in_tile(x, y)];
  const bool loose = column.height - column.intact > thinnest_loose;
  return static_cast<int>(loose ? SegmentId::loose_soil : SegmentId::ground);
}

struct RayReading {
  float distance;
  std::uint32_t colour;
  int segment;
  Float3 point;
};

BERM_INLINE RayReading blank_reading() {
  const float nan = no_reading();
  return {nan, 0, static_cast<int>(SegmentId::sky), {nan, nan, nan}};
}

BERM_FN RayReading read_ray(const World& w, const RayJob& job, int index, float ceiling) {
  const Fan& fan = job.fan;
  const int x = index % fan.lens.width;
  const int y = index / fan.lens.width;
  const Ray ray = ray_through(fan, x, y);
  const float scale = is_lidar(fan) ? 1 : dot(ray.direction, fan.lens.forward);
  const RayHit hit = first_hit(w, job.scenery, ray, job.marks[index], job.range / scale, ceiling);
  const bool met = hit.met != Met::nothing;
  RayReading reading = blank_reading();
  reading.distance = met ? smaller(magnitude(hit.distance * scale), job.range) : job.range;
  // The sun stands in the south-west, 55° up.
  const Float3 sun{-0.3441F, -0.4589F, 0.8192F};
  if (job.colours.size > 0) reading.colour = shade(w, job.scenery, ray, hit, sun, 0);
  if (job.segments.size > 0) reading.segment = segment_of(w, job.scenery, ray, hit);
  if (job.points.size > 0 && met) reading.point = beam_of(fan, x, y) * reading.distance;
  return reading;
}

BERM_INLINE void store_reading(const RayJob& job, int index, const RayReading& reading) {
  if (job.distances.size > 0) job.distances[index] = reading.distance;
  if (job.segments.size > 0) job.segments[index] = reading.segment;
  for (int part = 0; job.colours.size > 0 && part < 3; ++part) {
    job.colours[3 * index + part] = static_cast<std::uint8_t>(reading.colour >> (8 * part));
  }
  if (job.points.size > 0) {
    job.points[3 * index] = reading.point.x;
    job.points[3 * index + 1] = reading.point.y;
    job.points[3 * index + 2] = reading.point.z;
  }
}

struct RayKernel {
  static constexpr int id = static_cast<int>(SensorKernelId::rays);
  using Job = RayJob;
  using Arguments = SensorArguments<Job>;

  template <class Team>
  BERM_STAGE void run(Team& team, const Arguments& arguments, int group) {
    const Job& job = arguments.jobs[group];
    const int rays = job.marks.size;
    if (job.blank != 0) {
      team.for_each(rays, [&](int i) { store_reading(job, i, blank_reading()); });
      return;
    }
    const World& w = arguments.worlds[group];
    const float ceiling = find_ceiling(team, w.surface, rays);
    mark_moving_soil(team, w, job.scenery, job.fan, job.marks);
    team.for_each(
        rays, [&](int i) { store_reading(job, i, read_ray(w, job, i, ceiling)); }, sensor_grain);
  }
};

}  // namespace berm
