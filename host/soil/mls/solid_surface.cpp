#include "host/soil/mls/solid_surface.hpp"

#include <algorithm>
#include <cmath>

#include "host/model/queries.hpp"
#include "host/soil/worked_ground.hpp"

namespace berm {
namespace {

/// In spacings. Less is the iteration's noise.
constexpr double least_rise = 1e-3;

std::size_t place_in(const ColumnRange& columns, int x, int y) {
  return static_cast<std::size_t>(y - columns.y0) * width_of(columns) + (x - columns.x0);
}

/// The highest panel over each column's centre; NaN where there is none.
std::vector<float> heights_of(std::span<const Panel> panels, const ColumnRange& columns,
                              double voxel) {
  std::vector<float> heights(column_count(columns), NAN);
  const auto column = [&](double at, int first, int end) {
    return static_cast<int>(std::clamp<double>(std::floor(at / voxel), first, end - 1));
  };
  for (const Panel& panel : panels) {
    const auto& [centre, radius] = panel.bound;
    for (int y = column(centre.y - radius, columns.y0, columns.y1);
         y <= column(centre.y + radius, columns.y0, columns.y1); ++y) {
      for (int x = column(centre.x - radius, columns.x0, columns.x1);
           x <= column(centre.x + radius, columns.x0, columns.x1); ++x) {
        float& height = heights[place_in(columns, x, y)];
        visit_height(panel, static_cast<float>((x + 0.5) * voxel),
                     static_cast<float>((y + 0.5) * voxel),
                     [&](float top) { height = std::fmax(height, top); });
      }
    }
  }
  return heights;
}

std::vector<Panel> first_panels(const SolidPlan& plan, int first, int end) {
  std::vector<Panel> panels(end - first);
  for (int facet = first; facet < end; ++facet) {
    Panel& panel = panels[facet - first];
    for (int c = 0; c < 4; ++c)
      panel.corners[c] = plan.points[plan.facets[facet].corners[c]].position;
    panel.bound = bound_of(panel);
  }
  return panels;
}

/// Calls `visit(x, y)` for each column whose height is not the survey's.
template <class Visit>
void visit_changed(const SurfacePatch& patch, const Visit& visit) {
  for (int i = 0; i < std::ssize(patch.now); ++i) {
    if (std::isnan(patch.now[i]) || patch.now[i] == patch.start[i]) continue;
    visit(patch.columns.x0 + i % width_of(patch.columns),
          patch.columns.y0 + i / width_of(patch.columns));
  }
}

}  // namespace

SolidSurface::SolidSurface(const SolidSetup& setup, std::span<const Panel> panels)
    : setup_(&setup) {
  const Terrain& terrain = setup.model->terrain;
  const SolidPlan& plan = setup.solids.plan;
  for (std::size_t part = 0; part < terrain.patches.size(); ++part) {
    const ColumnRange& columns = terrain.patches[part].columns;
    const int first = plan.parts[part].first_facet;
    const int end = part + 1 < plan.parts.size() ? plan.parts[part + 1].first_facet
                                                 : static_cast<int>(panels.size());
    const std::vector<float> before =
        heights_of(first_panels(plan, first, end), columns, terrain.resolution);
    const std::vector<float> after =
        heights_of(panels.subspan(first, end - first), columns, terrain.resolution);
    SurfacePatch& patch = patches_.emplace_back(setup.first_surface.patch(columns));
    for (std::size_t i = 0; i < after.size(); ++i) {
      const float rise = after[i] - before[i];
      if (std::abs(rise) > least_rise * plan.parts[part].spacing) patch.now[i] += rise;
    }
  }
}

ColumnRange SolidSurface::disturbed(ColumnRange disturbed) const {
  for (const SurfacePatch& patch : patches_) {
    visit_changed(patch, [&](int x, int y) {
      disturbed = joined(disturbed, {x, y, x + 1, y + 1});
    });
  }
  return disturbed;
}

void SolidSurface::fill(SurfacePatch& patch) const {
  const ColumnRange& asked = patch.columns;
  for (const SurfacePatch& own : patches_) {
    for (int y = std::max(asked.y0, own.columns.y0); y < std::min(asked.y1, own.columns.y1); ++y) {
      for (int x = std::max(asked.x0, own.columns.x0); x < std::min(asked.x1, own.columns.x1);
           ++x) {
        patch.start[place_in(asked, x, y)] = own.start[place_in(own.columns, x, y)];
        patch.now[place_in(asked, x, y)] = own.now[place_in(own.columns, x, y)];
      }
    }
  }
}

void SolidSurface::add_to(SoilVolume& volume) const {
  const double voxel = setup_->model->terrain.resolution;
  for (const SurfacePatch& patch : patches_) {
    add_changed_columns(*setup_->model, patch, volume, [&](int x, int y) {
      const PerSoil shares =
          setup_->first_surface.soil_at({(x + 0.5) * voxel, (y + 0.5) * voxel, 0}, 0).shares;
      return static_cast<int>(std::ranges::max_element(shares) - shares.begin());
    });
  }
  std::ranges::sort(volume.columns, {},
                    [](const VolumeColumn& column) { return std::pair(column.y, column.x); });
}

}  // namespace berm
