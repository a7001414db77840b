// Draws one world for a report, by casting a ray through each pixel.
#pragma once

#include "device/sensors/sight.hpp"

namespace berm {

struct PictureArguments {
  Span<const World> worlds;
  int world;
  Lens lens;
  float range;  ///< Things fade into the sky out to this, m.
  Span<const MovingShape> shapes;
  Span<const Panel> panels;
  Span<std::uint64_t> marks;   ///< Scratch, for each pixel.
  Span<std::uint32_t> pixels;  ///< Red in the low byte, then green and blue.
};

struct PictureKernel {
  static constexpr int id = static_cast<int>(SensorKernelId::picture);
  using Arguments = PictureArguments;

  template <class Team>
  BERM_STAGE void run(Team& team, const Arguments& picture, int /*group*/) {
    const World& w = picture.worlds[picture.world];
    const Lens& lens = picture.lens;
    const Scenery scenery{.shapes = picture.shapes, .panels = picture.panels};
    // The sun stands behind the camera's left shoulder, whichever way it looks.
    const Float3 sun = unit(Float3{0, 0, 1.3F} - unit(lens.right) - lens.forward * 0.4F);
    mark_moving_soil(team, w, scenery, Fan{lens}, picture.marks);
    team.for_each(picture.pixels.size, [&](int pixel) {
      const Ray ray = ray_through(lens, pixel % lens.width, pixel / lens.width);
      const RayHit hit = first_hit(w, scenery, ray, picture.marks[pixel], picture.range, no_hit);
      const float far = hit.distance / picture.range;
      picture.pixels[pixel] = shade(w, scenery, ray, hit, sun, far * far);
    });
  }
};

}  // namespace berm
