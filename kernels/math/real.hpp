// What code needs that serves doubles, floats and lanes of floats alike. It branches on no single
// value: it chooses by masks, and skips only what no lane wants.
#pragma once

#include <type_traits>

#include "kernels/math/scalar.hpp"

namespace berm {

/// The gap between 1 and the next number.
template <class Real>
inline constexpr auto last_place = std::conditional_t<std::is_same_v<Real, double>, double, float>(
    std::is_same_v<Real, double> ? 0x1p-52 : 0x1p-23);

/// In every lane.
template <class Real>
BERM_INLINE Real number(double value) {
  if constexpr (std::is_same_v<Real, double>) {
    return value;
  } else {
    return splat<Real>(static_cast<float>(value));
  }
}

BERM_INLINE double square_root(double a) { return sqrt(a); }
BERM_INLINE double fused(double a, double b, double c) { return a * b + c; }
BERM_INLINE double magnitude(double a) { return fabs(a); }
BERM_INLINE bool any_lane(bool mask) { return mask; }
/// A bit for each lane that is set, the first lowest.
BERM_INLINE unsigned lane_bits(bool mask) { return mask ? 1 : 0; }

#ifdef BERM_HAS_LANES_8
BERM_INLINE Floats8 magnitude(Floats8 a) { return larger(a, -a); }
BERM_INLINE unsigned lane_bits(decltype(Floats8{} < 0) mask) {
  return _mm256_movemask_ps(reinterpret_cast<Floats8>(mask));
}
BERM_INLINE bool any_lane(decltype(Floats8{} < 0) mask) { return lane_bits(mask) != 0; }
#endif

#ifdef BERM_HAS_LANES_16
BERM_INLINE Floats16 magnitude(Floats16 a) { return larger(a, -a); }
BERM_INLINE unsigned lane_bits(decltype(Floats16{} < 0) mask) {
  return _mm512_movepi32_mask(reinterpret_cast<__m512i>(mask));
}
BERM_INLINE bool any_lane(decltype(Floats16{} < 0) mask) { return lane_bits(mask) != 0; }
#endif

template <class L>
BERM_INLINE int count_not_above_zero(L a) {
  const unsigned bits = lane_bits(a <= 0.0F);
  if constexpr (lane_width<L> == 1) {
    return static_cast<int>(bits);
  } else {
    return __builtin_popcount(bits);
  }
}

/// `yes` where the mask is set, and `no` elsewhere. A record is made of `Real`s alone.
template <class Real, class Mask, class Record>
BERM_INLINE Record chosen(Mask mask, const Record& yes, Record no) {
  BERM_UNROLL
  for (unsigned field = 0; field < sizeof(Record) / (sizeof(Real)); ++field) {
    Real& value = reinterpret_cast<Real*>(&no)[field];
    value = mask ? reinterpret_cast<const Real*>(&yes)[field] : value;
  }
  return no;
}

/// Field by field, since GCC would copy a whole record of lanes through memory.
template <class L, class Record>
BERM_INLINE void copy_lanes(Record& to, const Record& from) {
  BERM_UNROLL
  for (unsigned field = 0; field < sizeof(Record) / (sizeof(L)); ++field) {
    reinterpret_cast<L*>(&to)[field] = reinterpret_cast<const L*>(&from)[field];
  }
}

/// exp(a) − 1, for a under about 1.
template <class Real>
BERM_INLINE Real exp_less_one(Real a) {
  constexpr int doublings = 8;
  // Within this, the series alone is good to the last place.
  const auto is_small =
      magnitude(a) < number<Real>(std::is_same_v<Real, double> ? 0x1p-10 : 0x1p-4);
  const Real x = is_small ? a : larger(a, number<Real>(-40)) / (1 << doublings);
  const Real series =
      x * (1 + x * (number<Real>(0.5) +
                    x * (number<Real>(1.0 / 6) +
                         x * (number<Real>(1.0 / 24) + x * number<Real>(1.0 / 120)))));
  if (!any_lane(!is_small)) return series;
  Real sum = series;
  for (int doubling = 0; doubling < doublings; ++doubling) sum *= sum + 2;
  return is_small ? series : sum;
}

/// Where a continuous `f` rises through zero between `low` and `high`, within `tolerance`, or the
/// end that is nearest to that. False position, with Anderson and Björck's cure for a stuck end.
/// Only the lanes in `open` are searched.
template <class Mask, class Real, class Function>
BERM_INLINE Real rising_root(Mask open, Real low, Real high, Real tolerance, Function&& f) {
  constexpr int most_trials = 60;
  Real root = low;
  Real kept = low;
  Real at_kept = f(low);
  open = open && at_kept < 0;
  if (!any_lane(open)) return root;
  Real last = high;
  Real at_last = f(high);
  root = open ? high : root;
  open = open && at_last > 0;
  for (int trial = 0; trial < most_trials; ++trial) {
    const Real next = last + (kept - last) * (at_last / (at_last - at_kept));
    root = open ? next : root;
    if (trial > 0) open = open && magnitude(next - last) > tolerance;
    if (!any_lane(open)) break;
    const Real at_next = f(next);
    open = open && at_next != 0;
    const Mask stuck = (at_next > 0) == (at_last > 0);
    at_kept = stuck ? at_kept * larger(1 - at_next / at_last, number<Real>(0.25)) : at_last;
    kept = stuck ? kept : last;
    last = next;
    at_last = at_next;
  }
  return root;
}

}  // namespace berm
