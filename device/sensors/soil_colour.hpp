// How soil looks in a picture.
#pragma once

#include "device/sensors/moving_soil.hpp"
#include "kernels/mls/panel.hpp"
#include "kernels/sensors/ray.hpp"

namespace berm {

struct Sighting {
  float distance = no_hit;
  Float3 normal{};
  Float3 colour{};
};

/// Each soil has a hue of its own, as a factor on the first one's.
BERM_FN Float3 tinted(const Float3& colour, const Makeup& makeup) {
  const SoilValues red{1, 0.62F, 1.0F, 0.85F, 1.2F};
  const SoilValues green{1, 0.62F, 0.8F, 1.05F, 1.35F};
  const SoilValues blue{1, 0.66F, 0.8F, 1.45F, 1.3F};
  return {colour.x * mean_over(makeup, red), colour.y * mean_over(makeup, green),
          colour.z * mean_over(makeup, blue)};
}

/// Cut and pressed ground is darker and loose soil lighter, and a faint chequer of metres gives the
/// scale.
BERM_FN Sighting sight_ground(const Surface& surface, const Ray& ray, float distance) {
  const Site& site = surface.site;
  const Float3 point = point_on(ray, distance);
  const GroundPoint ground = sensed_ground(surface, point.x, point.y);
  const float intact = sensed_ground<&Column::intact>(surface, point.x, point.y).height;
  const float start = sensed_ground<&Column::start>(surface, point.x, point.y).height;
  const Column column =
      read_column(surface, column_under(site, point.x), column_under(site, point.y));
  const float sharpness = 5 * site.voxels_per_metre;
  const float chequer = ((floor_to_int(point.x) ^ floor_to_int(point.y)) & 1) != 0 ? 1.0F : 0.96F;
  const Float3 loose{0.74F, 0.58F, 0.38F};
  Float3 colour = Float3{0.62F, 0.56F, 0.42F} * chequer;
  colour = fused(Float3{0.46F, 0.35F, 0.25F} - colour,
                 smaller(magnitude(start - intact) * sharpness, 1.0F), colour);
  colour = fused(loose - colour, clamped(1 - column.firmness, -0.5F, 1.0F), colour);
  colour = tinted(colour, column.packed);
  colour = fused(tinted(loose, column.loose) - colour,
                 smaller((ground.height - intact) * sharpness, 1.0F), colour);
  return {distance, normal_of(ground), colour};
}

/// A meshfree solid is darker where it has moved.
BERM_FN Sighting sight_panel(const Panel& panel, const Ray& ray, float distance) {
  const Float3 normal = normal_at(point_at(panel, place_under(panel, point_on(ray, distance))));
  if (panel.is_free != 0) return {distance, normal, {0.72F, 0.45F, 0.33F}};
  const Float3 fresh{0.56F, 0.52F, 0.36F};
  return {distance, normal,
          fused(Float3{0.42F, 0.31F, 0.22F} - fresh, smaller(3 * panel.wear, 1.0F), fresh)};
}

/// Each particle keeps a shade of its own.
BERM_FN Float3 moving_colour(const World& w, int i) {
  const float shade = i < w.counters[0].particles ? uniform(scrambled(w.particles[i].id), 0) : 0.5F;
  return tinted({0.70F, 0.50F, 0.31F}, makeup_of(moving_mass(w, i))) * fused(shade, 0.3F, 0.8F);
}

}  // namespace berm
