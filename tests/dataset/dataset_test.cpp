// What the library can do beyond the command, which tests/python/test_generate.py drives.
#include <gmock/gmock.h>

#include "host/dataset/blueprint.hpp"
#include "host/dataset/generate.hpp"
#include "host/dataset/shard_format.hpp"
#include "host/episodes/scene_source.hpp"
#include "tests/io/scratch.hpp"

namespace berm {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr BackendOptions one_core{.kind = BackendKind::cpu, .threads = 1};

std::shared_ptr<const SceneSource> push_scene() {
  return std::make_shared<const SceneSource>(
      BERM_SOURCE_DIR "/tests/dataset/push.toml",
      std::vector<std::string>{"sensor.eye.width=8", "sensor.eye.height=6"});
}

TEST(Dataset, SeveralDevicesWriteTheBytesOfOne) {
  if (hdf5_version().empty()) GTEST_SKIP() << "this build has no HDF5";
  const Scratch scratch;
  generate_dataset(push_scene(), {.out = scratch / "one", .episodes = 8, .devices = {one_core}});
  std::vector<std::string> notes;
  const GenerateTally tally = generate_dataset(
      push_scene(),
      {.out = scratch / "three",
       .episodes = 8,
       .devices = {{.kind = BackendKind::checked, .threads = 1}, one_core, one_core},
       .worlds = 2},
      {.note = [&](const std::string& note) { notes.push_back(note); }});

  EXPECT_EQ(tally.written, 8);
  EXPECT_THAT(notes, Contains(testing::ContainsRegex("checked.*2 worlds.*cpu.*2 worlds.*cpu")));
  ASSERT_EQ(scratch.list("three"), scratch.list("one"));
  ASSERT_EQ(scratch.list("one").size(), 4);
  for (const std::string& name : scratch.list("one")) {
    EXPECT_TRUE(scratch.read("three/" + name) == scratch.read("one/" + name)) << name;
  }
}

TEST(Dataset, WithoutRecordingTheSameStepsAreTakenAndNothingIsWritten) {
  const Scratch scratch;
  GenerateOptions options{
      .out = scratch / "data", .episodes = 8, .devices = {one_core}, .record = false};
  const GenerateTally dry = generate_dataset(push_scene(), options);
  EXPECT_EQ(dry.finished, 8);
  EXPECT_THAT(scratch.list(), testing::IsEmpty());

  options.record = true;
  if (hdf5_version().empty()) {
    EXPECT_THAT(refusal_of([&] { generate_dataset(push_scene(), options); }), HasSubstr("HDF5"));
    return;
  }
  const GenerateTally wet = generate_dataset(push_scene(), options);
  EXPECT_EQ(dry.simulated_seconds, wet.simulated_seconds);
  EXPECT_EQ(dry.faults, wet.faults);
}

TEST(Dataset, GpusShareTheThreads) {
  const BackendOptions cuda{.kind = BackendKind::cuda, .threads = 8};
  std::vector<std::pair<int, int>> shares;
  for (const BackendOptions& device : choose_devices(cuda, {3, 0, 1})) {
    shares.emplace_back(device.device, device.threads);
  }
  EXPECT_EQ(shares, (std::vector<std::pair<int, int>>{{0, 2}, {1, 3}, {3, 3}}));
  EXPECT_EQ(choose_devices(cuda, {}).size(), std::max<std::size_t>(cuda_status().gpus.size(), 1));
  EXPECT_THAT(refusal_of([&] { choose_devices(cuda, {1, 1}); }), HasSubstr("twice"));
}

TEST(Dataset, ShardsDoubleEvery64AndHoldEachEpisodeOnce) {
  const ShardMap map{1, 8};
  std::int64_t episode = 0;
  for (std::int64_t shard = 0; shard < 400; ++shard) {
    const std::int64_t length = std::min(1 << (shard / 64), 8);
    ASSERT_EQ(map.start_of(shard), episode);
    ASSERT_EQ(map.length_of(shard, most_episodes), length);
    for (std::int64_t i = 0; i < length; ++i) ASSERT_EQ(map.shard_of(episode++), shard);
  }
  EXPECT_EQ(map.length_of(128, 64 + 128 + 3), 3);
}

}  // namespace
}  // namespace berm
