// The distributions that a scene may draw from, and the draws themselves.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace berm {

struct Distribution {
  enum class Kind : std::uint8_t { uniform, log_uniform, normal, choice };

  Kind kind = Kind::uniform;
  double low = 0;  ///< No draw lies outside these. A choice draws an index.
  double high = 0;
  double mean = 0;  ///< Of a normal distribution before it is truncated, as is the next.
  double deviation = 0;
  std::vector<double> weights{};  ///< Of a choice; they need not add up to 1.
};

/// The value with this share of the draws below it.
double quantile(const Distribution& distribution, double share);

/// Evenly spread over [0, 1). It follows from these three alone, so no variable disturbs another.
double chance_of(std::uint64_t seed, std::int64_t episode, std::string_view name);

/// In [0, 1), from the upper bits.
inline double share_of(std::uint64_t hash) { return static_cast<double>(hash >> 11U) * 0x1p-53; }

}  // namespace berm
