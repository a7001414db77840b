// Sums the mass and the moments of the moving soil in a zone, in integers.
#pragma once

#include "device/particles/particle_lanes.hpp"
#include "device/runtime/kernel.hpp"

namespace berm {

struct ZoneSums {
  ZoneReport report{};

  BERM_METHOD static void merge(Moments& sum, const Moments& other) {
    sum.mass += other.mass;
    for (int i = 0; i < 3; ++i) sum.first[i] += other.first[i];
    for (int i = 0; i < 6; ++i) sum.second[i] += other.second[i];
  }

  BERM_METHOD void merge(const ZoneSums& other) {
    merge(report.wedge, other.report.wedge);
    merge(report.deadload, other.report.deadload);
    report.in_cavity += other.report.in_cavity;
    report.cavity_volume += other.report.cavity_volume;
    report.support += other.report.support;
    report.pressing += other.report.pressing;
  }
};

/// Up to a run of particles or parcels of a wedge or of a deadload. They are listed part by part,
/// so that a compiler can sum them a vector at a time.
template <class L>
class ZoneItems {
 public:
  BERM_METHOD void add(const SoilRules& rules, const Blend& mass, const Float3& position) {
    const int place = room == 1 ? 0 : count_;
    kg_[place] = sum_over(mass, rules.mass.kg_per_unit);
    volume_[place] = sum_over(mass, rules.packing.swell);
    x_[place] = position.x;
    y_[place] = position.y;
    z_[place] = position.z;
    ++count_;
  }

  /// The lanes that have their bit. They are all of the first soil.
  BERM_METHOD void add(const SoilRules& rules, unsigned bits, L masses, const Vec3<L>& positions) {
    const int count = room == 1 ? 0 : count_;
    write_lanes(bits, masses * rules.mass.kg_per_unit[0], kg_ + count);
    write_lanes(bits, masses * rules.packing.swell[0], volume_ + count);
    write_lanes(bits, positions.x, x_ + count);
    write_lanes(bits, positions.y, y_ + count);
    write_lanes(bits, positions.z, z_ + count);
    count_ = count + count_bits<L>(bits);
  }

  BERM_METHOD void sum_into(const World& w, const ActiveZone& zone, Moments& moments,
                            ZoneReport& report) const {
    const float per_kg = rules_of(w).mass.moment_units_per_kg;
    const float per_metre = w.surface.site.voxels_per_metre * moment_steps_per_voxel;
    // Both limits are far past any tool, and keep products within 32 bits.
    const auto steps = [&](float from, float to) BERM_LAMBDA {
      return static_cast<int>(rintf(clamped((to - from) * per_metre, -0x1p15F, 0x1p15F)));
    };
    const auto whole = [](float value)
                           BERM_LAMBDA { return static_cast<int>(smaller(value, 0x1p30F)); };
    Moments sum{};
    std::int64_t inside = 0;
    std::int64_t volume = 0;
    for (int i = 0; i < (room == 1 ? smaller(count_, 1) : count_); ++i) {
      const int units = whole(kg_[i] * per_kg);
      const std::int64_t mass = units;
      const int x = steps(zone.edge_start.x, x_[i]);
      const int y = steps(zone.edge_start.y, y_[i]);
      const int z = steps(zone.edge_start.z, z_[i]);
      const int terms[9] = {x, y, z, x * x, y * y, z * z, x * y, x * z, y * z};
      sum.mass += mass;
      BERM_UNROLL
      for (int k = 0; k < 3; ++k) sum.first[k] += mass * terms[k];
      BERM_UNROLL
      for (int k = 0; k < 6; ++k) sum.second[k] += mass * terms[3 + k];
      const int within = height_above(zone.opening, {x_[i], y_[i], z_[i]}) < 0 ? -1 : 0;
      inside += units & within;
      volume += whole(volume_[i] * (moment_scale / bank_mass_per_voxel)) & within;
    }
    ZoneSums::merge(moments, sum);
    report.in_cavity += inside;
    report.cavity_volume += volume;
  }

 private:
  static constexpr int room = particle_run<L>;

  float kg_[room];
  float volume_[room];
  float x_[room];
  float y_[room];
  float z_[room];
  int count_ = 0;
};

/// Lists a run of items by their part of zone `z`, and sums them.
template <class L>
class ZoneRun {
 public:
  BERM_METHOD ZoneRun(const World& w, int z) : w_(w), z_(z) {}

  template <class Item>
  BERM_METHOD void add(const Item& item, const Float3& position) {
    const SoilRules& rules = rules_of(w_);
    const auto part = static_cast<unsigned>(item.membership - 1 - 2 * z_);
    if (part > 1 || item.mass.total == 0 || item.flight_time > rules.mass.longest_hop) return;
    part == 0 ? wedge_.add(rules, item.mass, position) : deadload_.add(rules, item.mass, position);
    pressing_ += (item.touches & touches_own_tool) != 0 ? 1 : 0;
  }

  /// A vector of particles.
  BERM_METHOD void add_particles(int first, int end) {
    const SoilRules& rules = rules_of(w_);
    const IntsOf<L> masses = load_masses<L>(w_.particles, first, end);
    if (mixes_soils(w_) || any_lane(masses == most_lane_mass)) {
      for (int i = first; i < smaller(first + lane_width<L>, end); ++i)
        add(w_.particles[i], w_.spheres[i].centre);
      return;
    }
    ParticleStates<L> states = load_states<L>(w_.particles, first);
    const unsigned counts =
        lane_bits(masses != 0) & ~lane_bits(states.flight_time > rules.mass.longest_hop);
    const unsigned wedge = counts & lane_bits(states.membership == 1 + 2 * z_);
    const unsigned deadload = counts & lane_bits(states.membership == 2 + 2 * z_);
    if ((wedge | deadload) == 0) return;
    Quad<L> spheres = load_quads<L>(w_.spheres, first);
    wedge_.add(rules, wedge, to_float(masses), spheres.vector);
    deadload_.add(rules, deadload, to_float(masses), spheres.vector);
    pressing_ +=
        count_bits<L>((wedge | deadload) & lane_bits(has_touch(states.touches, touches_own_tool)));
  }

  BERM_METHOD void sum_into(ZoneReport& report) const {
    report.pressing += pressing_;
    wedge_.sum_into(w_, w_.zones[z_], report.wedge, report);
    deadload_.sum_into(w_, w_.zones[z_], report.deadload, report);
  }

 private:
  const World& w_;
  int z_;
  int pressing_ = 0;
  ZoneItems<L> wedge_;
  ZoneItems<L> deadload_;
};

/// `add(run, first, end)` gives a `ZoneRun` some of the `count` items.
template <class Team, class Add>
BERM_STAGE ZoneSums sum_zone(Team& team, const World& w, int z, int count, Add add) {
  using L = ListLane<Team::lanes>;
  constexpr int length = particle_run<L>;
  const auto add_run = [&w, z, count, add](int index, ZoneSums& sums) {
    ZoneRun<L> run(w, z);
    add(run, index * length, smaller((index + 1) * length, count));
    run.sum_into(sums.report);
  };
  return team.reduce((count + length - 1) / length, ZoneSums{}, add_run, default_grain / length);
}

template <class Team>
BERM_STAGE ZoneSums sum_particles(Team& team, const World& w, int z) {
  using L = ListLane<Team::lanes>;
  return sum_zone(team, w, z, w.counters[0].particles, [](ZoneRun<L>& run, int first, int end) {
    for (int i = first; i < end; i += lane_width<L>) run.add_particles(i, end);
  });
}

template <class Team>
BERM_STAGE ZoneSums sum_parcels(Team& team, const World& w, int z) {
  using L = ListLane<Team::lanes>;
  return sum_zone(team, w, z, w.counters[0].parcels,
                  [all = w.parcels](ZoneRun<L>& run, int first, int end) {
                    for (int i = first; i < end; ++i) run.add(all[i], all[i].position);
                  });
}

}  // namespace berm
