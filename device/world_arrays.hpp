// Declares each of a world's arrays once, in `for_each_array`. Allocation, growth, exchange and the
// state hash all follow from that list.
#pragma once

#include "device/world.hpp"

namespace berm {

/// In the order that the arrays are declared.
enum class Role {
  inbound,    ///< Sent by the host before each step.
  outbound,   ///< Fetched after it.
  state,      ///< Carried from step to step, the same bits on every back end.
  pool,       ///< State whose slots are handed out in no fixed order.
  tally,      ///< Bookkeeping that starts at zero.
  given,      ///< Set when the world starts.
  handed_on,  ///< From one stage to a later one, so kept when buffers grow in mid-step.
  scratch,
};

/// One array's role and size, and how much of a `state` or `pool` array is in use.
struct ArraySpec {
  Role role;
  std::int64_t size;
  int live = 0;
};

/// The counts that say how much of each array is in use.
struct Usage {
  Counters counters{};
  TileTable table{};
  int other_soils = 0;
  bool stony = false;
  int pairs = 0;
};

/// Calls `visit(span, spec)` for each array, given the world's `capacity`. Snapshots hold the
/// `state` and `pool` arrays in this order.
template <class Visit>
static void for_each_array(World& w, const Census& census, const Usage& usage, Visit&& visit) {
  const Counters& counters = usage.counters;
  const auto room = [&](Buffer buffer) { return std::int64_t{capacity_of(w, buffer)}; };
  const std::int64_t particles = room(Buffer::particles) + idle_particles;
  const std::int64_t parcels = room(Buffer::parcels);
  const std::int64_t contacts = room(Buffer::contacts);
  const std::int64_t columns = room(Buffer::tiles) * columns_per_tile;
  const std::int64_t items = larger(larger(particles, parcels), room(Buffer::footprint)) + 1;
  const std::int64_t blocks = contacts / rows_per_block + colour_count + 1;
  const auto of_stones = [&](Role role, std::int64_t size, int live = 0) {
    return ArraySpec{role, census.stony ? size : 0, usage.stony ? live : 0};
  };
  using enum Role;

  visit(w.command, {inbound, 1});
  visit(w.shapes, {inbound, census.shapes});
  visit(w.feels_particles, {inbound, census.shapes});
  visit(w.presses, {inbound, census.presses});
  visit(w.zones, {inbound, census.zones});
  visit(w.links, {inbound, census.resolved ? census.shapes : 0});
  visit(w.assemblies, {inbound, census.assemblies});
  visit(w.ports, {inbound, census.ports});
  visit(w.tableau, {inbound, census.tableau});
  visit(w.report, {outbound, 1});
  visit(w.zone_reports, {outbound, census.zones});
  visit(w.press_reports, {outbound, census.presses});
  visit(w.shape_loads, {outbound, census.shapes});
  visit(w.changes, {outbound, room(Buffer::changes)});

  visit(w.counters, {state, 1, 1});
  visit(w.spheres, {state, particles, counters.particles});
  visit(w.motions, {state, particles, counters.particles});
  visit(w.particles, {state, particles, counters.particles});
  visit(w.contact_starts, {state, particles, counters.contact_owners + 1});
  visit(w.contacts, {state, contacts, counters.contacts});
  visit(w.impulses,
        {state, first_impulse + blocks * rows_per_block, first_impulse + counters.impulses});
  visit(w.parcels, {state, parcels, counters.parcels});
  visit(w.surface.table, {state, 1, 1});
  visit(w.surface.tiles, {pool, room(Buffer::tiles), usage.table.count});
  visit(w.surface.buckets,
        {pool, bucket_count(capacity_of(w, Buffer::tiles)), usage.table.buckets});
  visit(w.solid.bricks, {pool, room(Buffer::bricks), counters.bricks});
  visit(w.solid.others, {pool, room(Buffer::bricks) * voxels_per_brick * census.other_soils,
                         counters.bricks * voxels_per_brick * usage.other_soils});
  visit(w.solid.covers, {pool, columns, usage.table.count * columns_per_tile});
  visit(w.awake, {pool, columns, counters.awake});
  visit(w.stones, of_stones(state, particles, static_cast<int>(counters.next_id)));
  visit(w.pair_starts, of_stones(state, particles, counters.contact_owners + 1));
  visit(w.pairs, of_stones(state, room(Buffer::pairs), usage.pairs));
  visit(w.arms, of_stones(state, contacts, counters.contacts));

  visit(w.work, {tally, 1});
  visit(w.cut_mass, {tally, census.zones});
  visit(w.own_survey, {given, room(Buffer::survey)});
  visit(w.bounds, {handed_on, census.shapes + census.shapes / shapes_per_run + 1});
  visit(w.cell_starts,
        {handed_on, cell_table_size(capacity_of(w, Buffer::particles)) + closing_starts});
  visit(w.marks, {handed_on, items});
  visit(w.boundary_points, {handed_on, room(Buffer::boundary_points)});
  visit(w.boundary_features, {handed_on, room(Buffer::boundary_points)});
  visit(w.new_contacts, {handed_on, contacts});
  visit(w.changed, {handed_on, columns});
  visit(w.frames, of_stones(handed_on, particles));
  visit(w.touchpoints, of_stones(handed_on, contacts + 1));

  visit(w.parcel_starts,
        {scratch, cell_table_size(capacity_of(w, Buffer::parcels)) + closing_starts});
  visit(w.entries, {scratch, items});
  visit(w.order, {scratch, items});
  visit(w.spare_spheres, {scratch, particles});
  visit(w.spare_motions, {scratch, particles});
  visit(w.spare_particles, {scratch, particles});
  visit(w.spare_parcels, {scratch, parcels});
  visit(w.pores, {scratch, parcels});
  visit(w.materials, {scratch, census.other_soils > 0 ? particles : 0});
  visit(w.neighbours, {scratch, particles * (room(Buffer::neighbours) + neighbour_slack)});
  visit(w.uncoloured, {scratch, larger(2 * contacts, blocks * rows_per_block)});
  visit(w.used_colours, {scratch, particles});
  visit(w.bids, {scratch, particles});
  visit(w.rows, {scratch, blocks});
  visit(w.row_links, {scratch, blocks});
  visit(w.requests, {scratch, room(Buffer::requests)});
  visit(w.slides, {scratch, columns});
  visit(w.levers, {scratch, census.ports > 0 ? room(Buffer::boundary_points) : 0});
  visit(w.assembly_work, {scratch, census.assemblies});
  visit(w.balls, {scratch, 8 * particles});
  visit(w.new_pairs, of_stones(scratch, room(Buffer::pairs)));
  visit(w.arm_blocks, of_stones(scratch, blocks));
}

}  // namespace berm
