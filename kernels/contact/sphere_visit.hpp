// One Gauss-Seidel visit to contacts of spheres, in five short steps.
//
// A whole visit is one chain of some 200 cycles, longer than a processor looks ahead. So a CPU
// takes each step for several groups of lanes before the next. The particles' motions are never
// held: a visit reads their difference, and adds its changes to them where they lie.
#pragma once

#include "kernels/contact/row_block.hpp"
#include "kernels/math/real.hpp"

namespace berm {

/// What the steps of a visit hand on. They follow in the order that they are declared.
template <class L, bool Boundary>
class SphereVisit {
 public:
  /// Finds the normal impulse, and the friction that would stop the slip.
  BERM_METHOD void begin(const RowGroup<L>& group, Span<Motion> motions, Span<BoundaryPoint> points,
                         float over) {
    group_ = group;
    const RecordIndex* a = group.a();
    const RecordIndex* b = group.b();
    const QuadPair<L> relative = Boundary
                                     ? gather_difference<L>(QuadField<Motion>{motions, 0}, a,
                                                            QuadField<BoundaryPoint>{points, 1}, b)
                                     : gather_difference<L>(QuadField<Motion>{motions, 0}, a,
                                                            QuadField<Motion>{motions, 0}, b);
    const Quad<L> spin_b = Boundary ? gather<L>(points, 2, b) : gather<L>(motions, 1, b);
    inverse_mass_a_ = relative.first.scalar;
    inverse_moment_a_ = relative.second.scalar;
    if constexpr (!Boundary) inverse_moment_b_ = spin_b.scalar;
    copy_lanes<L>(roll_, relative.second.vector);

    const ContactRow<L> row = group.row();
    const Vec3<L>& closing = relative.first.vector;
    const Vec3<L> rim =
        fused(relative.second.vector, row.arm_a, spin_b.vector * (row.arm_a + row.arm_b));
    const L approach = dot(closing, row.normal);
    normal_ = relax_normal(row, over, approach, group.impulse());
    const Vec3<L> slip = plus_cross(fused(row.normal, -approach, closing), row.normal, rim);
    copy_lanes<L>(push_, fused(slip, row.tangent_mass * -over, group.impulse().friction));
  }

  [[nodiscard]] BERM_METHOD bool is_loaded() const {
    const RowGroup<L> group = group_;
    return bears_load(group.row(), normal_, group.impulse());
  }

  BERM_METHOD void limit_friction() {
    const RowGroup<L> group = group_;
    copy_lanes<L>(push_, limited(push_, (normal_ + group.row().cohesion) * group.row().friction));
  }

  /// Finds what those two impulses change, and the rolling impulse that would stop the roll.
  BERM_METHOD void find_rolling() {
    const RowGroup<L> group = group_;
    const ContactRow<L> row = group.row();
    const ContactImpulse<L> before = group.impulse();
    const Vec3<L> gain = push_ - before.friction;
    group.put_push(normal_, push_);
    copy_lanes<L>(push_, fused(row.normal, normal_ - before.normal, gain));
    copy_lanes<L>(twist_, cross(gain, row.normal));
    L turning = row.arm_a * inverse_moment_a_;
    if constexpr (!Boundary) turning = fused(-row.arm_b, inverse_moment_b_, turning);
    copy_lanes<L>(roll_, fused(fused(twist_, turning, roll_), -row.rolling_mass, before.rolling));
  }

  BERM_METHOD void limit_rolling() {
    const RowGroup<L> group = group_;
    const Vec3<L> rolling =
        limited(roll_, (normal_ + group.row().cohesion) * group.row().rolling_arm);
    copy_lanes<L>(roll_, rolling - group.impulse().rolling);
    group.put_rolling(rolling);
  }

  BERM_METHOD void end(Span<Motion> motions) const {
    const RowGroup<L> group = group_;
    const QuadField<Motion> field{motions, 0};
    add_to_pair(push_ * inverse_mass_a_,
                fused(twist_, group.row().arm_a, roll_) * inverse_moment_a_, field, group.a());
    if constexpr (!Boundary) {
      add_to_pair<-1>(push_ * group.row().inverse_mass_b,
                      fused(twist_, -group.row().arm_b, roll_) * inverse_moment_b_, field,
                      group.b());
    }
  }

 private:
  L inverse_mass_a_;
  L inverse_moment_a_;
  L inverse_moment_b_;
  L normal_;
  Vec3<L> push_;   ///< The friction impulse, and then the change of the whole linear impulse.
  Vec3<L> twist_;  ///< The change of friction's moment, for an arm of one.
  Vec3<L> roll_;   ///< The spin of a over b's, then the rolling impulse, and then its change.
  RowGroup<L> group_;
};

}  // namespace berm
