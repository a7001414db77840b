// Six doubles that compute as one, for the innermost loops over blocks of six.
//
// Each part is rounded by itself and nothing is fused, so every processor gives the same bits.
#pragma once

#include "host/multibody/problem.hpp"

/// Has a function compiled twice, and the loader choose: for AVX2, and for any processor. It must
/// not allocate, since GCC 12 takes it not to throw. The choosing comes before ThreadSanitizer is
/// ready.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define BERM_ALSO_FOR_AVX2 [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define BERM_ALSO_FOR_AVX2
#endif

namespace berm::multibody {

using Matrix6 = Eigen::Matrix<double, 6, 6>;

class Six {
 public:
  Six() = default;
  explicit Six(const double* from)
      : head_(*reinterpret_cast<const LooseHead*>(from)),
        tail_(*reinterpret_cast<const Tail*>(from + 4)) {}
  explicit Six(const Vector6& from) : Six(from.data()) {}
  Six(const Matrix6& from, int column) : Six(from.data() + 6 * column) {}

  void put(double* to) const {
    *reinterpret_cast<LooseHead*>(to) = head_;
    *reinterpret_cast<Tail*>(to + 4) = tail_;
  }
  void put(Vector6& to) const { put(to.data()); }
  void put(Matrix6& to, int column) const { put(to.data() + 6 * column); }

  void scale(double by) {
    head_ *= by;
    tail_ *= by;
  }
  void add(const Six& other, double times) {
    head_ += other.head_ * times;
    tail_ += other.tail_ * times;
  }
  void subtract(const Six& other, double times) {
    head_ -= other.head_ * times;
    tail_ -= other.tail_ * times;
  }

  /// Part by part.
  void add(const Six& other, const Six& times) {
    head_ += other.head_ * times.head_;
    tail_ += other.tail_ * times.tail_;
  }

  [[nodiscard]] double total() const {
    const Tail sums = Tail{head_[0], head_[1]} + Tail{head_[2], head_[3]} + tail_;
    return sums[0] + sums[1];
  }

 private:
  using Head = double __attribute__((vector_size(32)));
  using LooseHead [[gnu::aligned(16)]] = Head;
  using Tail = double __attribute__((vector_size(16)));

  Head head_{};
  Tail tail_{};
};

}  // namespace berm::multibody
