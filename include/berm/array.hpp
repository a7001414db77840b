// The arrays that a simulation's readings come in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace berm {

enum class ElementType { uint8, int32, int64, float32, float64 };

template <class T>
constexpr ElementType element_type_of() {
  if constexpr (std::is_same_v<T, std::uint8_t>)
    return ElementType::uint8;
  else if constexpr (std::is_same_v<T, std::int32_t>)
    return ElementType::int32;
  else if constexpr (std::is_same_v<T, std::int64_t>)
    return ElementType::int64;
  else if constexpr (std::is_same_v<T, float>)
    return ElementType::float32;
  else {
    static_assert(std::is_same_v<T, double>, "no reading has this type");
    return ElementType::float64;
  }
}

constexpr std::size_t size_of(ElementType type) {
  if (type == ElementType::uint8) return 1;
  return type == ElementType::int32 || type == ElementType::float32 ? 4 : 8;
}

/// Contiguous, with the last index varying fastest. It is the caller's own: later steps leave it as
/// it is, and it may outlive its simulation. Copies share their data.
struct Array {
  static constexpr int on_host = -1;

  ElementType type = ElementType::float64;
  std::vector<std::int64_t> shape;
  std::shared_ptr<void> data;
  int gpu = on_host;  ///< The CUDA device that holds the data.

  [[nodiscard]] std::size_t size() const {
    std::size_t count = 1;
    for (const std::int64_t extent : shape) count *= static_cast<std::size_t>(extent);
    return count;
  }

  /// Throws std::logic_error for another type, or data on a GPU.
  template <class T>
  [[nodiscard]] std::span<T> values() const& {
    if (type != element_type_of<T>()) throw std::logic_error("the array has another type");
    if (gpu != on_host) throw std::logic_error("the array is on a GPU");
    return {static_cast<T*>(data.get()), size()};
  }
  /// The span would outlive the array.
  template <class T>
  void values() const&& = delete;
};

/// Something that can be read from every world.
struct Channel {
  std::string name;
  ElementType type = ElementType::float64;
  std::vector<std::int64_t> shape;  ///< For one world.
  std::string unit;
  std::string meaning;
};

}  // namespace berm
