// The resting surface: tiles of 8 × 8 columns where soil was disturbed, and the survey elsewhere.
#pragma once

#include "kernels/math/vec3.hpp"
#include "kernels/voxel/site.hpp"

namespace berm {

inline constexpr int tile_bits = 3;
inline constexpr int tile_edge = 1 << tile_bits;
inline constexpr int columns_per_tile = tile_edge * tile_edge;
inline constexpr int none = -1;

/// Heights in ticks.
struct Column {
  int height;
  int intact;  ///< Soil below this is packed: it has never moved, or has been pressed since.
  int start;
  std::uint32_t lists;  ///< Which of the lists below it is on.
  Makeup packed;        ///< Of the top of the packed soil, as is the next.
  float firmness;
  Makeup loose;  ///< Of the top of the loose soil.
  float borne;   ///< A pressure, Pa, that is known to leave the column as it is.
};

inline constexpr std::uint32_t on_awake_list = 1;    ///< To be tested for sliding.
inline constexpr std::uint32_t on_changed_list = 2;  ///< To be reported to the host.

/// Some of its packed soil was once loose, and may be so still.
inline constexpr std::uint32_t on_fill_list = 4;

struct Tile {
  int x;  ///< In tiles.
  int y;
  int next;       ///< In its bucket.
  int top_brick;  ///< The head of a list that runs down through consecutive levels.
  int low_level;  ///< Of the bricks; above `high_level` while there are none.
  int high_level;
  Column columns[columns_per_tile];
};

struct TileTable {
  int count;
  int buckets;  ///< In use: zero, or a power of two.
};

struct Surface {
  Site site;
  Span<TileTable> table;  ///< One.
  Span<Tile> tiles;
  Span<int> buckets;  ///< Room for `bucket_count(tiles.size)`.
};

BERM_FN int bucket_count(int tiles) { return power_of_two_above(larger(2 * tiles, 16)); }

BERM_INLINE int bucket_of(int tile_x, int tile_y, int buckets) {
  const unsigned mixed =
      static_cast<unsigned>(tile_x) * 0x9E3779B1U + static_cast<unsigned>(tile_y) * 0x85EBCA77U;
  return static_cast<int>((mixed >> 8U) & static_cast<unsigned>(buckets - 1));
}

/// The tile that holds column (x, y), or `none`.
BERM_INLINE int find_tile(const Surface& surface, int x, int y) {
  const int buckets = surface.table[0].buckets;
  if (buckets == 0) return none;
  const int tile_x = x >> tile_bits;
  const int tile_y = y >> tile_bits;
  int tile = surface.buckets[bucket_of(tile_x, tile_y, buckets)];
  while (tile != none && (surface.tiles[tile].x != tile_x || surface.tiles[tile].y != tile_y)) {
    tile = surface.tiles[tile].next;
  }
  return tile;
}

BERM_INLINE int place_in_tile(int x, int y) {
  return (y & (tile_edge - 1)) * tile_edge + (x & (tile_edge - 1));
}

/// Adds the tile of column (x, y), its columns still unset. For one thread; there must be room.
BERM_FN int add_tile(const Surface& surface, int x, int y) {
  TileTable& table = surface.table[0];
  const int added = table.count++;
  Tile& fresh = surface.tiles[added];
  fresh.x = x >> tile_bits;
  fresh.y = y >> tile_bits;
  fresh.top_brick = none;
  fresh.low_level = 0;
  fresh.high_level = -1;
  int first_unlinked = added;
  if (table.buckets < 2 * table.count) {
    table.buckets = bucket_count(table.count);
    for (int bucket = 0; bucket < table.buckets; ++bucket) surface.buckets[bucket] = none;
    first_unlinked = 0;
  }
  for (int index = first_unlinked; index < table.count; ++index) {
    Tile& tile = surface.tiles[index];
    int& head = surface.buckets[bucket_of(tile.x, tile.y, table.buckets)];
    tile.next = head;
    head = index;
  }
  return added;
}

/// A column in a tile, as one index: tile · 64 + place.
struct ColumnAt {
  int index;
  int x;
  int y;
};

BERM_INLINE ColumnAt column_at(const Surface& surface, int index) {
  const Tile& tile = surface.tiles[quotient<columns_per_tile>(index)];
  const int place = remainder_of<columns_per_tile>(index);
  return {index, tile.x * tile_edge + remainder_of<tile_edge>(place),
          tile.y * tile_edge + quotient<tile_edge>(place)};
}

/// The column's tile must exist.
BERM_INLINE ColumnAt column_at(const Surface& surface, int x, int y) {
  return {find_tile(surface, x, y) * columns_per_tile + place_in_tile(x, y), x, y};
}

/// The column (dx, dy) from `at`, whose tile must exist.
BERM_INLINE ColumnAt column_beside(const Surface& surface, const ColumnAt& at, int dx, int dy) {
  const int x = at.x + dx;
  const int y = at.y + dy;
  if (((x ^ at.x) | (y ^ at.y)) >> tile_bits != 0) return column_at(surface, x, y);
  return {at.index + dx + dy * tile_edge, x, y};
}

BERM_INLINE Column& column_of(const Surface& surface, const ColumnAt& at) {
  return surface.tiles[quotient<columns_per_tile>(at.index)]
      .columns[remainder_of<columns_per_tile>(at.index)];
}

BERM_FN Column undisturbed_column(const Site& site, int x, int y) {
  const int height = surveyed_height(site, x, y);
  const Makeup top = site.stratum_count > 0 ? site.strata[0].makeup : Makeup{};
  return {height, height, height, 0, top, 1, top, 0};
}

BERM_INLINE Column read_column(const Surface& surface, int x, int y) {
  const int tile = find_tile(surface, x, y);
  return tile == none ? undisturbed_column(surface.site, x, y)
                      : surface.tiles[tile].columns[place_in_tile(x, y)];
}

BERM_INLINE Makeup top_makeup(const Column& column) {
  return column.height > column.intact ? column.loose : column.packed;
}

/// One of the heights (`Field`) of a column in `tile`, which may be `none`.
template <int Column::*Field>
BERM_INLINE int height_in(const Surface& surface, int tile, int x, int y) {
  return tile == none ? surveyed_height(surface.site, x, y)
                      : surface.tiles[tile].columns[place_in_tile(x, y)].*Field;
}

template <int Column::*Field = &Column::height>
BERM_INLINE int height_of(const Surface& surface, int x, int y) {
  return height_in<Field>(surface, find_tile(surface, x, y), x, y);
}

/// The height (dx, dy) from `at`, without a search where that is in the same tile.
BERM_INLINE int height_beside(const Surface& surface, const ColumnAt& at, int dx, int dy) {
  const int x = at.x + dx;
  const int y = at.y + dy;
  if (((x ^ at.x) | (y ^ at.y)) >> tile_bits != 0) return height_of(surface, x, y);
  return column_of(surface, {at.index + dx + dy * tile_edge, x, y}).height;
}

/// The heights of `Edge` × `Edge` columns from (x, y), row by row.
template <int Edge, int Column::*Field = &Column::height>
BERM_INLINE void read_heights(const Surface& surface, int x, int y, int (&heights)[Edge * Edge]) {
  // They lie in one tile or in up to four, and each is searched for once.
  const int last_x = x + Edge - 1;
  const int last_y = y + Edge - 1;
  const bool two_across = (x ^ last_x) >> tile_bits != 0;
  const bool two_up = (y ^ last_y) >> tile_bits != 0;
  const int south_west = find_tile(surface, x, y);
  if (!two_across && !two_up && south_west != none) {
    const Column* first = &surface.tiles[south_west].columns[place_in_tile(x, y)];
    BERM_UNROLL
    for (int i = 0; i < Edge * Edge; ++i)
      heights[i] = first[i / Edge * tile_edge + i % Edge].*Field;
    return;
  }
  const int south_east = two_across ? find_tile(surface, last_x, y) : south_west;
  const int north_west = two_up ? find_tile(surface, x, last_y) : south_west;
  int north_east = two_up ? north_west : south_east;
  if (two_across && two_up) north_east = find_tile(surface, last_x, last_y);
  for (int i = 0; i < Edge * Edge; ++i) {
    const int u = x + i % Edge;
    const int v = y + i / Edge;
    const bool north = (v ^ y) >> tile_bits != 0;
    const bool east = (u ^ x) >> tile_bits != 0;
    const int tile = north ? (east ? north_east : north_west) : (east ? south_east : south_west);
    heights[i] = height_in<Field>(surface, tile, u, v);
  }
}

/// The ground at a point, between the column centres.
template <class L>
struct GroundPointOf {
  bool exists;
  L height;
  L slope_x;
  L slope_y;
};
using GroundPoint = GroundPointOf<float>;

/// Bilinear between four heights in metres (south-west, south-east, north-west, north-east).
template <class L>
BERM_INLINE GroundPointOf<L> between(L sw, L se, L nw, L ne, L u, L v, float voxels_per_metre) {
  const L south = fused(se - sw, u, sw);
  const L north = fused(ne - nw, u, nw);
  const L rise_x = fused((ne - nw) - (se - sw), v, se - sw);
  return {true, fused(north - south, v, south), rise_x * voxels_per_metre,
          (north - south) * voxels_per_metre};
}

/// In metres, round the point (u, v) beyond column (west, south). False where that is off the map.
template <int Column::*Field>
BERM_INLINE bool corner_heights(const Surface& surface, int west, int south, float u, float v,
                                float (&heights)[4]) {
  int ticks[4];
  read_heights<2, Field>(surface, west, south, ticks);
  if (smaller(smaller(ticks[0], ticks[1]), smaller(ticks[2], ticks[3])) == no_ground) {
    const int own = v < 0.5F ? (u < 0.5F ? ticks[0] : ticks[1]) : (u < 0.5F ? ticks[2] : ticks[3]);
    if (own == no_ground) return false;
    for (int& corner : ticks) corner = corner == no_ground ? own : corner;
  }
  for (int i = 0; i < 4; ++i) heights[i] = to_metres(surface.site, ticks[i]);
  return true;
}

/// The ground stays level out to the map's border, and then ends.
template <int Column::*Field = &Column::height>
BERM_FN GroundPoint ground_at(const Surface& surface, float x, float y) {
  const Site& site = surface.site;
  const float grid_x = fused(x, site.voxels_per_metre, -0.5F);
  const float grid_y = fused(y, site.voxels_per_metre, -0.5F);
  const int west = floor_to_int(grid_x);
  const int south = floor_to_int(grid_y);
  const float u = grid_x - static_cast<float>(west);
  const float v = grid_y - static_cast<float>(south);
  float h[4];
  if (!corner_heights<Field>(surface, west, south, u, v, h)) return {false, 0, 0, 0};
  return between(h[0], h[1], h[2], h[3], u, v, site.voxels_per_metre);
}

BERM_INLINE Float3 normal_of(const GroundPoint& ground) {
  return unit({-ground.slope_x, -ground.slope_y, 1});
}

}  // namespace berm
