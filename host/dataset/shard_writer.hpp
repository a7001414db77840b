// Gathers finished episodes into shards, and writes those on a thread of its own.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "host/dataset/dataset_folder.hpp"
#include "host/dataset/generate.hpp"

namespace berm {

class ShardWriter {
 public:
  /// `backlog` is how many episodes may wait for the disk before stepping does.
  ShardWriter(DatasetFolder& folder, const ShardMap& shards, std::int64_t backlog);
  ~ShardWriter();
  ShardWriter(const ShardWriter&) = delete;
  ShardWriter& operator=(const ShardWriter&) = delete;

  /// From any thread, and in any order.
  void add(PackedEpisode episode);
  /// Fills in what has been written. Throws if writing has failed.
  void report(GenerateTally& tally) const;
  /// Writes the shards that have all their episodes, and drops the others.
  void close();

 private:
  void run();

  DatasetFolder& folder_;
  ShardMap shards_;
  std::int64_t backlog_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::int64_t, std::vector<PackedEpisode>> filling_;
  std::deque<std::vector<PackedEpisode>> waiting_;
  std::int64_t waiting_episodes_ = 0;
  GenerateTally written_;
  bool closed_ = false;
  std::exception_ptr failure_;
  std::thread thread_;  ///< Last, so that it starts when the rest is made.
};

}  // namespace berm
