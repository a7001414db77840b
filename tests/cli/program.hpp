// Runs the program in a folder of its own, which holds a small scene.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "tests/io/scratch.hpp"

namespace berm {

inline constexpr const char* cut_scene = R"(format = 1
simulation.duration = 0.5
terrain = { soil = "sand-1", size = [4, 3], depth = 0.5 }
output.terrain = "ground.asc"
[body.blade]
shapes = [{ box = [0.04, 1, 0.4], position = [-0.02, 0, 0.2] }]
path = [{ time = 0, position = [0, 0, -0.1] }, { time = 1, position = [1, 0, -0.1] }]
tool.cutting_edge = [[0, -0.5, 0], [0, 0.5, 0]]
tool.top_edge = [[0, -0.5, 0.4], [0, 0.5, 0.4]]
tool.plate_normal = [1, 0, 0]
)";

class Program : public testing::Test {
 protected:
  void SetUp() override { scratch.write("cut.toml", cut_scene); }

  /// Runs a shell script in the scratch folder, with the program as $B.
  int shell(const std::string& script) {
    const std::string line = "cd '" + (scratch / "").string() + "' && B='" BERM_PROGRAM "' && { " +
                             script + "; } >stdout 2>stderr";
    const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
    output = scratch.read("stdout");
    errors = scratch.read("stderr");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  int berm(const std::string& arguments) { return shell("\"$B\" " + arguments); }

  [[nodiscard]] nlohmann::json summary(const std::string& folder = "out/cut") const {
    return nlohmann::json::parse(scratch.read(folder + "/summary.json"));
  }

  /// The names and contents of everything in the result's folder but checkpoints.
  [[nodiscard]] std::string result() const {
    std::string all;
    for (const std::string& name : scratch.list("out/cut")) {
      if (name.ends_with(".berm")) continue;
      all.append(name).append(scratch.read("out/cut/" + name));
    }
    return all;
  }

  Scratch scratch;
  std::string output;
  std::string errors;
};

}  // namespace berm
