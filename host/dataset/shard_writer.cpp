#include "host/dataset/shard_writer.hpp"

#include <algorithm>
#include <bit>

namespace berm {

ShardWriter::ShardWriter(DatasetFolder& folder, const ShardMap& shards, std::int64_t backlog)
    : folder_(folder), shards_(shards), backlog_(backlog), thread_([this] {
        try {
          run();
        } catch (...) {
          const std::scoped_lock lock(mutex_);
          failure_ = std::current_exception();
          changed_.notify_all();
        }
      }) {}

ShardWriter::~ShardWriter() { close(); }

void ShardWriter::add(PackedEpisode episode) {
  const std::int64_t shard = shards_.shard_of(episode.number);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || waiting_episodes_ <= backlog_; });
  if (failure_) std::rethrow_exception(failure_);
  std::vector<PackedEpisode>& episodes = filling_[shard];
  episodes.push_back(std::move(episode));
  if (std::ssize(episodes) < shards_.length_of(shard, folder_.episodes())) return;
  waiting_episodes_ += std::ssize(episodes);
  waiting_.push_back(std::move(episodes));
  filling_.erase(shard);
  changed_.notify_all();
}

void ShardWriter::report(GenerateTally& tally) const {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  tally.written = written_.written;
  tally.shards = written_.shards;
  tally.bytes = written_.bytes;
}

void ShardWriter::close() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }
  if (thread_.joinable()) thread_.join();
}

void ShardWriter::run() {
  for (std::uint64_t turn = 1;; ++turn) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    std::vector<PackedEpisode> episodes = std::move(waiting_.front());
    const std::int64_t count = std::ssize(episodes);
    waiting_.pop_front();
    waiting_episodes_ -= count;
    changed_.notify_all();
    lock.unlock();

    std::ranges::sort(episodes, {}, &PackedEpisode::number);
    const std::uint64_t bytes = folder_.put(std::move(episodes));
    // Ever more seldom, so that a dataset can be read as it grows, at little cost in all.
    if (std::has_single_bit(turn)) folder_.renew_manifest();

    lock.lock();
    written_.written += count;
    written_.bytes += bytes;
    ++written_.shards;
  }
}

}  // namespace berm
