#include "host/io/scene/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "host/io/scene/digest.hpp"

namespace berm {
namespace {

/// By bisection, which is monotonic and as good in the tails as in the middle.
double truncated_normal(double low, double high, double share) {
  constexpr int halvings = 64;
  constexpr double farthest = 40;  // Deviations. Beyond it the density underflows.
  if (low == -high && share == 0.5) return 0;
  // The upper tail would be lost in rounding to 1.
  if (low > 0) return -truncated_normal(-high, -low, 1 - share);
  const auto below = [](double x) { return std::erfc(-x / std::numbers::sqrt2); };
  const double target = std::lerp(below(low), below(high), share);
  low = std::max(low, -farthest);
  high = std::min(high, farthest);
  for (int i = 0; i < halvings; ++i) {
    const double middle = (low + high) / 2;
    (below(middle) < target ? low : high) = middle;
  }
  return (low + high) / 2;
}

double chosen_index(const std::vector<double>& weights, double share) {
  double left = share * std::accumulate(weights.begin(), weights.end(), 0.0);
  std::size_t chosen = 0;
  for (std::size_t i = 0; i < weights.size() && left >= 0; ++i) {
    if (weights[i] > 0) chosen = i;
    left -= weights[i];
  }
  return static_cast<double>(chosen);
}

double unclamped_quantile(const Distribution& of, double share) {
  switch (of.kind) {
    case Distribution::Kind::uniform:
      return of.low + (of.high - of.low) * share;
    case Distribution::Kind::log_uniform:
      return std::exp(std::log(of.low) + (std::log(of.high) - std::log(of.low)) * share);
    case Distribution::Kind::normal:
      return of.mean + of.deviation * truncated_normal((of.low - of.mean) / of.deviation,
                                                       (of.high - of.mean) / of.deviation, share);
    case Distribution::Kind::choice:
      break;
  }
  return chosen_index(of.weights, share);
}

}  // namespace

double quantile(const Distribution& distribution, double share) {
  if (distribution.low == distribution.high) return distribution.low;
  return std::clamp(unclamped_quantile(distribution, share), distribution.low, distribution.high);
}

double chance_of(std::uint64_t seed, std::int64_t episode, std::string_view name) {
  return share_of(Digest().word(seed).word(static_cast<std::uint64_t>(episode)).text(name).value());
}

}  // namespace berm
