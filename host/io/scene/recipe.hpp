// A scene and its files, read once, from which a model is built for any values of its variables.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/scene/build.hpp"
#include "host/io/scene/memo.hpp"
#include "host/io/scene/random_tree.hpp"

namespace berm {

/// Once it is made, any number of threads may use it. Everything throws InputError.
class Recipe {
 public:
  /// Builds the scene with its variables at their middles, and with each choice, so as to read
  /// every file. Only a `fingerprinted` one has a fingerprint.
  Recipe(std::string_view text, const std::filesystem::path& file,
         std::span<const std::string> overrides, bool fingerprinted);

  /// They are in the order of their names, as are the values that the others take and give.
  [[nodiscard]] int variables() const { return static_cast<int>(listed_.size()); }
  [[nodiscard]] const Draw& variable(int index) const { return draws_[listed_[index]]; }
  [[nodiscard]] std::string unit(int index) const;
  /// As a message would give it: `terrain.soil = "sand-1"`.
  [[nodiscard]] std::string setting(int index, double value) const;

  [[nodiscard]] std::vector<double> draw(std::uint64_t seed, std::int64_t episode) const;
  /// With every variable at its median.
  [[nodiscard]] const Scene& middle() const& { return middle_; }
  [[nodiscard]] Scene middle() && { return std::move(middle_); }
  /// With one variable at this value, and the others at their medians.
  [[nodiscard]] Scene trial(int index, double value) const;
  [[nodiscard]] Scene episode(std::uint64_t seed, std::int64_t number,
                              std::span<const double> values) const;
  /// A line to end an error with.
  [[nodiscard]] std::string episode_note(std::uint64_t seed, std::int64_t number,
                                         std::span<const double> values) const;

  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

 private:
  struct MachineTree {
    machines::MachineFile file;  ///< Without its tables.
    RandomTree tables;
  };

  void read_trees(Entry document, Digest& digest);
  void list_machine_draws(const std::string& name, std::size_t first_draw);
  void sort_variables();
  void read_files();
  [[nodiscard]] std::vector<double> medians() const;
  // These take a value for every draw, and add to `filling` if it is given.
  Scene build(std::span<const double> values, Focus& focus, Memo* filling) const;
  Scene trial(int index, double value, Memo* filling) const;

  std::filesystem::path folder_;
  RandomTree tree_;
  std::vector<MachineTree> machines_;
  std::vector<Draw> draws_;
  std::vector<int> listed_;  ///< The draws that no override has replaced.
  Memo memo_;
  Focus focus_;
  Scene middle_;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace berm
