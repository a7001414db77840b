// Makes sources from the text of a scene, and measures their episodes.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "host/episodes/scene_source.hpp"
#include "host/model/queries.hpp"
#include "tests/io/scratch.hpp"

namespace berm {

class Episodes : public testing::Test {
 protected:
  /// It ends within `[terrain]`.
  const std::string flat = "[terrain]\nsoil = \"sand-1\"\nsize = [8.0, 6.0]\n";
  const std::string rock = "[body.rock]\nshapes = [{ sphere = 0.1 }]\n";

  [[nodiscard]] std::unique_ptr<SceneSource> source_of(
      const std::string& text, const std::vector<std::string>& overrides = {}) const {
    scratch.write("scene.toml", text);
    return std::make_unique<SceneSource>(scratch / "scene.toml", overrides);
  }

  [[nodiscard]] std::string refusal(const std::string& text) const {
    return refusal_of([&] { return source_of(text); });
  }

  Scratch scratch;
};

inline std::vector<std::string> names_in(const SceneSource& source) {
  std::vector<std::string> names;
  for (const Variable& variable : source.variables()) names.push_back(variable.name);
  return names;
}

inline std::size_t place_of(const SceneSource& source, const std::string& name) {
  const std::vector<std::string> names = names_in(source);
  return std::ranges::find(names, name) - names.begin();
}

/// The ground's height at a point of the scene.
inline double ground_at(const Model& model, double x, double y) {
  return model.origin.z() +
         survey_height(model.terrain.survey, x - model.origin.x(), y - model.origin.y());
}

inline double mean_of(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return sum / static_cast<double>(values.size());
}

inline double covariance_of(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> products(a.size());
  std::ranges::transform(a, b, products.begin(), std::multiplies());
  return mean_of(products) - mean_of(a) * mean_of(b);
}

inline double deviation_of(const std::vector<double>& values) {
  return std::sqrt(covariance_of(values, values));
}

inline double correlation_of(const std::vector<double>& a, const std::vector<double>& b) {
  return covariance_of(a, b) / (deviation_of(a) * deviation_of(b));
}

}  // namespace berm
