// A dataset's folder, which jobs on several machines may share without locking it.
//
// The shards are the truth, and the manifest a summary of their labels that any job may renew.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <vector>

#include "host/dataset/manifest.hpp"
#include "host/dataset/shard_label.hpp"

namespace berm {

class DatasetFolder {
 public:
  using Owns = std::function<bool(std::int64_t shard)>;

  /// Changes nothing. Throws InputError if the folder holds something else.
  DatasetFolder(std::filesystem::path folder, const SceneSource& source, const Blueprint& blueprint,
                std::int64_t episodes, Owns owns);

  /// The most that any job has asked for.
  [[nodiscard]] std::int64_t episodes() const { return episodes_; }
  /// Makes the folder and its manifest, and clears what killed jobs left of this one's shards.
  void claim();
  /// It reads the whole file. One that holds too few episodes counts as missing.
  [[nodiscard]] ShardFile::State check(std::int64_t shard) const;
  /// Takes all the episodes of a shard, in order. Returns the file's size.
  std::uint64_t put(std::vector<PackedEpisode> episodes);
  /// If it is out of date, and either small, well behind or about to be complete.
  void renew_manifest();
  /// In place of that, for a job that ends early. If it leaves no shard in a folder that was new,
  /// it leaves no manifest either, so that a mended scene can go there.
  void give_up();

 private:
  using Sizes = std::map<std::int64_t, std::uint64_t>;

  void refuse_strangers(const ManifestContents& known) const;
  [[nodiscard]] bool belongs(const ShardFile& file, std::int64_t shard) const;
  [[nodiscard]] Sizes list_shards() const;
  [[nodiscard]] bool is_due(const ManifestContents& known, const Sizes& sizes) const;
  [[nodiscard]] ManifestContents survey(const ManifestContents& known, const Sizes& sizes) const;
  /// False if a shard changed meanwhile, or another job made the first manifest.
  [[nodiscard]] bool write_manifest(const ManifestContents& contents, bool first) const;

  std::filesystem::path folder_;
  const Blueprint& blueprint_;
  Manifest manifest_;
  std::int64_t episodes_;
  Owns owns_;
  Sizes found_;  ///< At the start.
  bool made_first_manifest_ = false;
  bool has_news_ = false;  ///< A shard was written since this job last wrote the manifest.
};

}  // namespace berm
