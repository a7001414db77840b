#include "host/multibody/inertia_gauge.hpp"

#include <algorithm>

namespace berm::multibody {
namespace {

/// A program may put any motor into position mode.
bool has_motor(const Model& model, std::span<const int> linkage) {
  return std::ranges::any_of(linkage,
                             [&](int joint) { return model.joints[joint].motor.has_value(); });
}

std::vector<std::vector<int>> links_of(const Topology& topology, int linkage) {
  constexpr int none = -1;
  std::vector<std::vector<int>> links;
  std::vector<int> link_of(topology.depth.size(), none);
  for (const int body : topology.outwards) {
    const int joint = topology.inboard_joint[body];
    if (joint != no_joint && topology.linkage_of[joint] == linkage) {
      link_of[body] = static_cast<int>(links.size());
      links.emplace_back();
    } else if (topology.inboard_body[body] != world_body) {
      link_of[body] = link_of[topology.inboard_body[body]];
    }
    if (link_of[body] != none) links[link_of[body]].push_back(body);
  }
  return links;
}

Capacity capacity_for(const Model& model, const Topology& topology) {
  int joints = 0;
  for (const std::vector<int>& linkage : topology.linkages) {
    if (has_motor(model, linkage)) joints = std::max(joints, static_cast<int>(linkage.size()));
  }
  return {mover_of(static_cast<int>(model.bodies.size())), 2 * joints + 1,
          Coupling::max_rows * joints, gear_terms * joints};
}

}  // namespace

InertiaGauge::InertiaGauge(const Model& model)
    : model_(model),
      topology_(model),
      links_(topology_.linkages.size()),
      capacity_(capacity_for(model, topology_)),
      solver_(capacity_) {
  for (int linkage = 0; linkage < std::ssize(links_); ++linkage) {
    if (has_motor(model, topology_.linkages[linkage]))
      links_[linkage] = links_of(topology_, linkage);
  }
  problem_.reserve(capacity_);
  problem_.movers.resize(capacity_.movers);
}

void InertiaGauge::set_movers(std::span<const Link> links, std::span<const Lump> lumps) {
  for (const Link& link : links) {
    Lump whole = lumps[link.front()];
    for (const int body : std::span(link).subspan(1)) whole = merged(whole, lumps[body]);
    problem_.movers[mover_of(link.front())] = {1 / whole.mass, whole.inertia.inverse(),
                                               whole.centre};
  }
}

double InertiaGauge::measure(int joint, std::span<const Coupling> couplings, const Instant& now,
                             std::span<const Lump> lumps) {
  const int linkage = topology_.linkage_of[joint];
  set_movers(links_[linkage], lumps);
  problem_.clear_blocks();
  for (const int member : topology_.linkages[linkage]) {
    couplings[member].add_locked_rows(now, problem_);
    if (const std::optional<Gear>& gear = model_.joints[member].follows) {
      add_gear_row(now, couplings[member].rate(now, problem_),
                   couplings[gear->joint].rate(now, problem_), gear->ratio, 0, problem_);
    }
  }
  for (Row& row : problem_.rows) row.target = 0;
  problem_.add_open_row().target = 1;
  couplings[joint].rate(now, problem_).extend_row(1, problem_);
  solver_.solve(problem_);
  for (const Link& link : links_[linkage]) problem_.movers[mover_of(link.front())] = Mover{};
  return problem_.rows.back().impulse;
}

}  // namespace berm::multibody
