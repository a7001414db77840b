// What a viewer needs to know of one world that does not change within an episode.
//
// Positions are local to the model's origin, so single precision serves on any survey.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace berm {

class EpisodeBatch;

/// The shapes of one body that share a livery, in the body's frame.
struct ViewSkin {
  int body = 0;
  int livery = 0;
  std::vector<float> vertices;           ///< x, y, z
  std::vector<std::uint32_t> triangles;  ///< Three corners each, anticlockwise from outside.
};

struct ViewBody {
  std::string name;
  bool fixed = false;
  bool holds_soil = false;  ///< It is a tool or a bed.
};

struct ViewJoint {
  std::string name;
  bool turns = false;  ///< Its position is an angle.
  bool has_motor = false;
  bool in_driveline = false;
  std::optional<std::array<double, 2>> range;  ///< As its position reads.
  double top_speed = 0;                        ///< The most that a control should offer.
};

struct ViewDriveline {
  std::string name;
  int forward_gears = 0;
  int reverse_gears = 0;
};

struct ViewLayout {
  std::array<double, 3> origin{};  ///< In the scene's coordinates.
  double resolution = 0;           ///< m
  double depth = 0;                ///< Of the soil, m.
  std::array<int, 4> extent{};     ///< The site's columns: x0, y0, x1, y1.
  std::vector<ViewBody> bodies;
  std::vector<ViewSkin> skins;
  std::vector<ViewJoint> joints;
  std::vector<ViewDriveline> drivelines;
};

ViewLayout view_layout(const EpisodeBatch& worlds, int world);

/// Equal for two episodes of a scene that have the same seed, number and random values.
std::uint64_t episode_key(const EpisodeBatch& worlds, int world);

/// As runs and datasets record it.
std::uint64_t scene_fingerprint(const EpisodeBatch& worlds);

}  // namespace berm
