// The machines' part in the meshfree solids' iteration.
//
// The host has weighed each body down with its contacts' springs, and says how the machine would
// then answer any impulses, joints included. That answer is exact for the machine and cannot
// overshoot on the springs, whether the body is a track's link or a whole hull.
#pragma once

#include "device/mls/solid.hpp"

namespace berm {

/// The count of an assembly's motors and stops.
BERM_INLINE int bounded_rows_in(const SolidAssembly& assembly) { return assembly.rows.first_row; }

/// Lets the motors and stops answer the causes at the bodies' ports.
BERM_FN void settle_bounded_rows(const SolidView& s, const SolidAssembly& assembly) {
  const Tableau t{assembly.rows, s.bounded_rows, s.tableau};
  const int rows = bounded_rows_in(assembly);
  settle_rows(t);
  for (int row = rows; row < 2 * rows; ++row) {
    Port& port = t.port(row);
    port.effect = port.state == PortState::inside ? effect_at(t, row) : port.cause;
  }
}

/// What the bodies' ports do to the slack of a bounded row.
BERM_FN double slack_from_ports(const SolidView& s, const SolidAssembly& assembly, int row) {
  const int column = assembly.first_entry + (assembly.ports + row) * assembly.ports;
  double sum = 0;
  for (int port = 0; port < assembly.ports; ++port) {
    sum += static_cast<double>(s.mobility[column + port]) *
           load<float>(s.ports, assembly.first_port + port).cause;
  }
  return sum;
}

template <class L>
BERM_FN L effects_at(const SolidView& s, int first) {
  const SolidAssembly& assembly = s.assemblies[s.port_owners[first / block_particles]];
  const int ports = assembly.ports;
  const int entry = assembly.first_entry + first - assembly.first_port;
  const auto column = [&](int j)
                          BERM_LAMBDA { return load_lanes<L>(&s.mobility[entry + j * ports]); };
  L sums[4]{};
  for (int j = 0; j < ports; j += 4) {
    BERM_UNROLL
    for (int k = 0; k < 4; ++k) {
      const float cause = load<float>(s.ports, assembly.first_port + j + k).cause;
      sums[k] = fused(column(j + k), splat<L>(cause), sums[k]);
    }
  }
  const int rows = bounded_rows_in(assembly);
  for (int row = 0; row < rows; ++row) {
    const double impulse = s.bounded_rows[assembly.rows.first_port + rows + row].effect;
    sums[0] = fused(column(ports + row), splat<L>(static_cast<float>(impulse)), sums[0]);
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

BERM_INLINE float& port_field(const SolidView& s, int port, float PortOf<float>::*member) {
  const PortOf<float> record{};
  const auto field = static_cast<int>(&(record.*member) - &record.predicted);
  return s.ports.values[s.ports.place(port) + field * block_particles];
}

/// Gives the machines the rows' impulses. Returns the residual before that.
template <class Team>
BERM_STAGE float advance_machines(Team& team, const SolidView& s, float momentum) {
  using L = Lane<Team::lanes>;
  if (s.port_sums.size == 0) return 0;
  team.for_each(s.port_sums.size, [&](int i) {
    PortOf<float> port = load<float>(s.ports, i);
    port.cause = static_cast<float>(s.port_sums[i]) / s.rules.per_impulse_unit - port.predicted;
    store<float>(s.ports, i, port);
    s.port_sums[i] = 0;
  });
  if (s.bounded_rows.size > 0) {
    team.for_each(s.bounded_rows.size, [&](int i) {
      const SolidAssembly& assembly = s.assemblies[s.bounded_rows[i].assembly];
      const int row = i - assembly.rows.first_port;
      if (row < bounded_rows_in(assembly)) {
        s.bounded_rows[i].cause = slack_from_ports(s, assembly, row);
      }
    });
    team.for_each(s.assemblies.size, [&](int i) { settle_bounded_rows(s, s.assemblies[i]); });
  }
  const auto advance = [&](int group, Worst& worst) {
    const int first = group * Team::lanes;
    const PortOf<L> port = load<L>(s.ports, first);
    const L effect = effects_at<L>(s, first);
    // Other lanes are reading the causes, so those are not stored again.
    store_lanes(&port_field(s, first, &PortOf<float>::effect), effect);
    store_lanes(&port_field(s, first, &PortOf<float>::probe),
                fused(effect - port.effect, splat<L>(momentum), effect));
    note_worst(worst, magnitude(effect - port.probe) * port.reach, first);
  };
  return team.reduce(s.port_sums.size / Team::lanes, Worst{}, advance).value;
}

}  // namespace berm
