#include "host/episodes/scene_source.hpp"

#include "device/hash_bytes.hpp"
#include "host/io/scene/document.hpp"

namespace berm {

struct SceneSource::Parts {
  std::filesystem::path file;
  std::string text;
  std::vector<std::string> overrides;
  Scene scene;
  std::shared_ptr<const Model> model;
  std::vector<Variable> variables;
};

SceneSource::SceneSource(const std::filesystem::path& file,
                         const std::vector<std::string>& overrides)
    : parts_(new Parts{
          file, read_text(file, "scene"), overrides, load_scene(file, overrides), {}, {}}) {
  parts_->model = std::make_shared<const Model>(parts_->scene.model);
}

SceneSource::~SceneSource() = default;

const std::filesystem::path& SceneSource::file() const { return parts_->file; }
const std::string& SceneSource::text() const { return parts_->text; }
const std::vector<std::string>& SceneSource::overrides() const { return parts_->overrides; }
const Scene& SceneSource::scene() const { return parts_->scene; }
const std::vector<Variable>& SceneSource::variables() const { return parts_->variables; }

std::uint64_t SceneSource::fingerprint() const {
  return hash_bytes(0, text().data(), text().size());
}

Episode SceneSource::episode(std::uint64_t seed, std::int64_t number,
                             std::span<const double> /*pinned*/) const {
  if (seed == parts_->model->simulation.seed) return {seed, number, {}, parts_->model};
  auto model = std::make_shared<Model>(*parts_->model);
  model->simulation.seed = seed;
  return {seed, number, {}, model};
}

}  // namespace berm
