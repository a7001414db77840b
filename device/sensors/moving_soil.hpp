// Moving soil as sensors see it: the particles, and then the parcels of fluidized mass.
#pragma once

#include "device/world.hpp"

namespace berm {

BERM_INLINE int moving_count(const World& w) {
  return w.counters[0].particles + w.counters[0].parcels;
}

BERM_INLINE const Blend& moving_mass(const World& w, int i) {
  const int particles = w.counters[0].particles;
  return i < particles ? w.particles[i].mass : w.parcels[i - particles].mass;
}

BERM_INLINE const Float3& moving_position(const World& w, int i) {
  const int particles = w.counters[0].particles;
  return i < particles ? w.spheres[i].centre : w.parcels[i - particles].position;
}

/// A parcel looks like a particle of its mass. What is gone has no radius.
BERM_FN Sphere moving_sphere(const World& w, const SoilValues& cubed_radius_per_unit, int i) {
  const Blend& mass = moving_mass(w, i);
  if (mass.total == 0) return {};
  if (i < w.counters[0].particles) return w.spheres[i];
  const float cubed = sum_over(mass, cubed_radius_per_unit);
  return {moving_position(w, i), cubed > 0 ? cube_root(cubed) : 0};
}

}  // namespace berm
