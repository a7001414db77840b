// A scene file read once, from which the model of any episode can be made.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/io/scene_reader.hpp"

namespace berm {

/// A number that the scene leaves to chance. For a choice, it is the index of what was chosen.
struct Variable {
  std::string name;
  std::string distribution;  ///< As a scene would write it.
  std::string unit;
  std::vector<std::string> choices;  ///< As a scene would write them; empty for a number.
};

/// It depends on the scene, the seed and its own number alone, unless values were pinned.
struct Episode {
  std::uint64_t seed = 0;
  std::int64_t number = 0;
  std::vector<double> values;  ///< For each variable.
  std::shared_ptr<const Model> model;
};

class SceneSource {
 public:
  /// Throws InputError.
  SceneSource(const std::filesystem::path& file, const std::vector<std::string>& overrides);
  ~SceneSource();
  SceneSource(const SceneSource&) = delete;
  SceneSource& operator=(const SceneSource&) = delete;

  [[nodiscard]] const std::filesystem::path& file() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const std::vector<std::string>& overrides() const;
  /// Episode 0 of the scene's own seed. Every episode has its names, counts, sensors and step.
  [[nodiscard]] const Scene& scene() const;
  [[nodiscard]] const std::vector<Variable>& variables() const;
  /// Of all that decides how an episode unfolds, the files that the scene names included. It leaves
  /// out layout, comments, paths, the seed, the duration, sensors and outputs.
  [[nodiscard]] std::uint64_t fingerprint() const;

  /// Several threads may ask at once. `pinned` is empty, or has a value or NaN for each variable.
  /// Throws InputError, naming the episode, if its values make no valid scene.
  [[nodiscard]] Episode episode(std::uint64_t seed, std::int64_t number,
                                std::span<const double> pinned = {}) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace berm
