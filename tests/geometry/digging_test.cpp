// Tools are found from their shapes, and meshes dig and hold soil as primitives do.
#include <gmock/gmock.h>

#include "bench/cases/parity.hpp"
#include "host/soil/tool_geometry.hpp"
#include "tests/geometry/plates.hpp"

namespace berm::test {
namespace {

using testing::HasSubstr;

constexpr const char* written_tool =
    "{ cutting_edge = [[0, -0.6, 0], [0, 0.6, 0]], top_edge = [[-0.4, -0.6, 0.9], [-0.4, 0.6, "
    "0.9]],"
    " plate_normal = [0, 0, 1] }";

std::string angles_of(const Matrix3& rotation) {
  return text_of(rotation.eulerAngles(2, 1, 0).reverse() / one_degree);
}

const Matrix3 level = Matrix3::Identity();
const Matrix3 tumbled = Eigen::AngleAxisd(2.1, Vector3(1, -2, 0.7).normalized()).matrix();

std::string primitives(const std::vector<Box3>& plates, const Matrix3& turn = level) {
  std::string shapes;
  for (const Box3& plate : plates) {
    shapes += fmt::format("{{ box = {}, position = {}, rotation_deg = {} }},",
                          text_of(plate.sizes()), text_of(turn * plate.center()), angles_of(turn));
  }
  return shapes;
}

std::string mesh(const Scratch& folder, Facets facets, const Matrix3& turn = level) {
  for (auto& facet : facets) {
    for (Vector3& corner : facet) corner = turn * corner;
  }
  const std::string name = fmt::format("{}.stl", folder.list().size());
  return "{" + mesh_key(folder, name, ascii_stl(facets)) + "}";
}

Model standing(const std::string& shapes, const std::string& tool = "'auto'") {
  return on_ground(
      "sand-1", fmt::format("[body.tool]\nfixed = true\nshapes = [{}]\ntool = {}\n", shapes, tool));
}

/// A bucket on a 4 m arm takes a scoop 0.4 m deep and holds it. Its shapes lie at `turn` in its
/// frame, and the frame is turned back.
Model scoop(const std::string& shapes, const std::string& tool, const Matrix3& turn = level) {
  const Matrix3 pitch = Eigen::AngleAxisd(52 * one_degree, Vector3::UnitY()).matrix();
  return on_ground("dirt-1",
                   fmt::format(R"([body.bucket]
mass = 100.0
friction = 0.4
position = [-2.13, 0.0, 0.214]
rotation_deg = {}
shapes = [{}]
tool = {}
[joint.arm]
type = "hinge"
parent = "world"
child = "bucket"
anchor = [0.0, 0.0, 3.6]
axis = [0.0, -1.0, 0.0]
motor = {{ speed = [[0.0, 0.3], [5.3, 0.0]] }}
)",
                               angles_of(pitch * turn.transpose()), shapes, tool),
                   {"simulation.duration=6.0"});
}

struct Dig {
  double mean_force = 0;
  double payload = 0;
};

Dig dig(const Model& model) {
  Batch simulation = start(model);
  Dig result;
  while (!bench::finished(simulation)) {
    bench::advance(simulation);
    result.mean_force += simulation.body(0, 0).soil_force.norm();
  }
  EXPECT_EQ(simulation.mass(0).error_kg, 0);
  result.mean_force /= static_cast<double>(simulation.steps());
  result.payload = simulation.body(0, 0).payload;
  return result;
}

void expect_edge(const Edge& edge, const Vector3& middle, double width, double tolerance) {
  EXPECT_LT(((edge.from + edge.to) / 2 - middle).norm(), tolerance);
  EXPECT_NEAR((edge.to - edge.from).norm(), width, tolerance);
}

TEST(AutoTool, FindsABucketsEdgesAndCavityWhicheverWayUp) {
  const Scratch folder;
  const double cavity = 1.1 * 0.8 * (1.15 - 0.2);
  for (int i = 0; i < 12; ++i) {
    SCOPED_TRACE(i);
    const Matrix3 turn =
        Eigen::AngleAxisd(i, Vector3(std::sin(i), 1, std::cos(3 * i)).normalized()).matrix();
    const std::vector<Box3> plates = bucket_plates(0.05);
    const Model model =
        standing(i < 3 ? mesh(folder, facets_of(plates), turn) : primitives(plates, turn));
    const Tool tool = model.bodies[0].tool.value_or(Tool{});
    expect_edge(tool.cutting_edge, Vector3::Zero(), 1.2, 1e-3);
    expect_edge(tool.top_edge, turn * Vector3(-0.4, 0, 0.9), 1.2, 1e-3);
    EXPECT_LT((tool.plate_normal - turn.col(2)).norm(), 1e-3);
    EXPECT_EQ(tool.teeth.count, 0);
    const ToolGeometry geometry = measure_tool(model, 0);
    EXPECT_NEAR(geometry.plate_thickness, 0.05, 0.005);
    EXPECT_NEAR(geometry.plate_length, 1.2, 0.01);
    EXPECT_NEAR(geometry.cavity_volume / cavity, 1, 0.05);
  }
}

TEST(AutoTool, FindsTeethAndLooksPastBracketsAndYieldsToWhatIsWritten) {
  const Scratch folder;
  std::vector<Box3> parts = bucket_plates(0.05);
  for (const double y : {-0.5, -0.25, 0.0, 0.25, 0.5}) {
    parts.emplace_back(Vector3(-0.2, y - 0.04, -0.01), Vector3(0.15, y + 0.04, 0.06));
  }
  for (const double y : {-0.2, 0.15}) {
    parts.emplace_back(Vector3(-1.0, y, 0.9), Vector3(-0.3, y + 0.05, 1.3));
  }
  const std::string shapes = mesh(folder, facets_of(parts));
  const Model model = standing(shapes);
  const Tool tool = model.bodies[0].tool.value_or(Tool{});
  expect_edge(tool.cutting_edge, Vector3::Zero(), 1.2, 1e-3);
  EXPECT_EQ(tool.teeth.count, 5);
  EXPECT_NEAR(tool.teeth.length, 0.15, 1e-3);
  EXPECT_NEAR(tool.teeth.root_radius, std::sqrt(0.08 * 0.07 / std::numbers::pi), 2e-3);
  EXPECT_NEAR(measure_tool(model, 0).section_area, 1.2 * 0.9 - 0.4 * 0.85 / 2, 1e-3);

  const auto amended = [&](const std::string& keys) {
    return standing(shapes, "{ auto = true, " + keys + " }").bodies[0].tool.value_or(Tool{});
  };
  EXPECT_EQ(amended("teeth = { count = 0 }").teeth.count, 0);
  EXPECT_EQ(amended("penetration_scale = 3").penetration_scale, 3);
  const Tool roof_first = amended("cutting_edge = [[-0.4, -0.5, 0.9], [-0.4, 0.5, 0.9]]");
  expect_edge(roof_first.cutting_edge, {-0.4, 0, 0.9}, 1, 1e-9);
  EXPECT_NEAR(roof_first.top_edge.from.x(), 0, 1e-3);
  EXPECT_NEAR(roof_first.plate_normal.z(), -1, 1e-6);
}

TEST(AutoTool, TurnsAFlatBladeTheWayItGoesAndCutsWithItsLowerEdge) {
  for (const double way : {-1.0, 1.0}) {
    const Model model = on_ground("sand-1", fmt::format(R"([body.blade]
shapes = [{{ box = [1.5, 0.04, 0.5] }}]
path = [{{ time = 0.0 }}, {{ time = 1.0, position = [0.0, {}, 0.0] }}]
tool = "auto")",
                                                        way));
    const Tool tool = model.bodies[0].tool.value_or(Tool{});
    expect_edge(tool.cutting_edge, {0, 0.02 * way, -0.25}, 1.5, 1e-6);
    expect_edge(tool.top_edge, {0, 0.02 * way, 0.25}, 1.5, 1e-6);
    EXPECT_NEAR(tool.plate_normal.y(), way, 1e-6);
  }
}

TEST(AutoTool, RefusesAShapeWithNoEdge) {
  for (const char* shape : {"{ sphere = 0.5 }", "{ box = [1, 0.8, 0.6] }",
                            "{ cylinder = [0.3, 1] }", "{ capsule = [0.05, 1] }"}) {
    EXPECT_THAT(refusal_of([&] { standing(shape); }),
                HasSubstr("body.tool.tool: found no cutting edge"));
  }
  EXPECT_THAT(refusal_of([] { standing("{ sphere = 0.5 }", "'bucket'"); }), HasSubstr("\"auto\""));
}

TEST(AutoTool, DigsWithTheForcesOfTheToolWrittenOut) {
  const Scratch folder;
  const std::vector<Box3> plates = bucket_plates(0.05);
  const Dig written = dig(scoop(primitives(plates), written_tool));
  ASSERT_GT(written.payload, 500);
  for (const Model& model : {scoop(primitives(plates, tumbled), "'auto'", tumbled),
                             scoop(mesh(folder, facets_of(plates)), "'auto'"),
                             scoop(mesh(folder, facets_of(plates), tumbled), "'auto'", tumbled)}) {
    const Dig found = dig(model);
    EXPECT_NEAR(found.mean_force / written.mean_force, 1, 0.15);
    EXPECT_NEAR(found.payload / written.payload, 1, 0.15);
  }
}

/// What stays on a heaped bucket varies by 3 % between scoops that differ only in rounding.
TEST(MeshBucket, CarriesTheSamePayloadOpenFlippedOrThin) {
  const Scratch folder;
  constexpr double wall = 0.012;
  const Facets clean = facets_of(bucket_plates(wall));
  Facets flipped = clean;
  for (std::size_t i = 0; i < flipped.size(); i += 3) std::swap(flipped[i][0], flipped[i][1]);
  Facets open = clean;
  std::erase_if(open, [](const auto& facet) {
    return (facet[1] - facet[0]).cross(facet[2] - facet[0]).norm() < 0.1;  // The plates' rims.
  });
  const double payload = dig(scoop(mesh(folder, clean), "'auto'")).payload;
  ASSERT_GT(payload, 500);
  for (const Facets& facets : {flipped, open, facets_of(thinned_bucket_plates(wall, 0.001)),
                               facets_of(thinned_bucket_plates(wall, 0))}) {
    EXPECT_NEAR(dig(scoop(mesh(folder, facets), "'auto'")).payload / payload, 1, 0.1);
  }
}

/// A bin of sheets, with a block of soil 2 m above its floor that nearly fills its width.
Model bin_under_soil(const Scratch& folder) {
  const std::vector<Box3> sheets{{Vector3(-0.5, -0.5, 0), Vector3(0.5, 0.5, 0)},
                                 {Vector3(-0.5, -0.5, 0), Vector3(-0.5, 0.5, 2.6)},
                                 {Vector3(0.5, -0.5, 0), Vector3(0.5, 0.5, 2.6)},
                                 {Vector3(-0.5, -0.5, 0), Vector3(0.5, -0.5, 2.6)},
                                 {Vector3(-0.5, 0.5, 0), Vector3(0.5, 0.5, 2.6)}};
  return on_ground("sand-1", fmt::format(R"([body.bin]
shapes = [{}]
path = [
  {{ time = 1.2, position = [0.0, 0.0, 1.0] }},
  {{ time = 1.7, position = [1.0, 0.5, 1.0] }},
  {{ time = 2.2, position = [0.0, 0.0, 1.0] }},
]
[loose.load]
box = [0.98, 0.98, 0.5]
position = [0.0, 0.0, 3.25])",
                                         mesh(folder, facets_of(sheets))));
}

TEST(MeshBucket, LetsNoSoilThroughASheetWhenItFallsInOrIsShaken) {
  const Scratch folder;
  Batch simulation = start(bin_under_soil(folder));
  ASSERT_GT(simulation.particles(0).size(), 300);
  for (int tenth = 1; tenth <= 25; ++tenth) {
    run_until(simulation, 0.1 * tenth);
    const auto is_out = [&](const Grain& grain) {
      const Vector3 place = grain.position - simulation.body(0, 0).pose.position;
      return place.z() < 0 || place.head<2>().cwiseAbs().maxCoeff() > 0.5;
    };
    ASSERT_EQ(std::ranges::count_if(simulation.particles(0), is_out), 0) << simulation.time();
  }
  EXPECT_EQ(column_count(simulation.disturbed(0)), 0);
}

TEST(MeshBucket, GivesTheSameBitsAndPictureOnEveryBackEnd) {
  const Scratch folder;
  Model model = scoop(mesh(folder, facets_of(bucket_plates(0)), tumbled), "'auto'", tumbled);
  model.simulation.duration = 1.2;
  const bench::Trace reference = bench::reference_trace(model);
  ASSERT_GT(reference.most_contacts, 100);
  const BatchOptions checked{.backend = {.kind = BackendKind::checked}, .worlds = 2};
  for (const BatchOptions& options : {checked, BatchOptions{.backend = one_thread}}) {
    EXPECT_EQ(bench::compare_with(reference, model, {options}).difference, "");
  }
  const Camera camera{{1, -2, 2}, {-2.2, 0, 0.8}, 0.7, 64, 40};
  const Image picture = start(model).render(0, camera);
  EXPECT_EQ(bench::start(model, checked).render(1, camera).rgb, picture.rgb);
  const std::size_t middle = 3 * (20 * 64 + 32);
  EXPECT_GT(picture.rgb[middle + 2], picture.rgb[middle]) << "Tools are blue, and soil is brown.";
}

struct RealTool {
  const char* file;
  Vector3 edge;  ///< Its middle, read off a drawing of the mesh.
  double width;
  int teeth;
  Vector3 attack_deg;  ///< Turns it to cut along +x.
  Vector3 carry_deg;
  double resolution;
};

/// Cuts 1.5 voxels deep for 30, and ends the stroke turned to `carry_deg`, just above the ground.
Model stroke(const RealTool& real) {
  const double voxel = real.resolution;
  const auto key = [&](double time, double x, double z, const Vector3& angles) {
    return fmt::format("{{ time = {}, position = {}, rotation_deg = {} }},", time,
                       text_of(voxel * Vector3(x, 0, z)), text_of(angles));
  };
  const std::string path = key(0, -20, 0.5, real.attack_deg) +
                           key(0.7, -15, -1.5, real.attack_deg) +
                           key(3, 15, -1.5, real.attack_deg) + key(4.5, 20, 12, real.carry_deg);
  return on_ground(
      "sand-1",
      fmt::format(
          "[body.tool]\ntool = 'auto'\npath = [{}]\nshapes = [{{ mesh = '{}', position = {} }}]",
          path, outside_file(real.file).string(), text_of(-real.edge)),
      {fmt::format("terrain.resolution={}", voxel), "simulation.duration=5.0"});
}

TEST(AutoTool, MovesSoilWithRealBucketsAndABlade) {
  if (!std::filesystem::exists(outside_file("data"))) GTEST_SKIP() << "../shared is missing.";
  const std::vector<RealTool> tools{{"data/lunabot/v2_bot_bucket.stl",
                                     {0, -0.41, -0.076},
                                     0.305,
                                     0,
                                     {10, 0, 90},
                                     {-25, 0, 90},
                                     0.025},
                                    {"data/pwri-zx120/zx120_description/meshes/zx120-bucket.dae",
                                     {-0.78, 0, 0.76},
                                     0.7,
                                     5,
                                     {0, -117, 180},
                                     {0, -40, 180},
                                     0.08},
                                    {"data/pwri-d37pxi24/meshes/d37pxi24-blade.dae",
                                     {0.39, 0, -0.3},
                                     3.21,
                                     0,
                                     {0, 0, 0},
                                     {0, 0, 0},
                                     0.12}};
  for (const RealTool& real : tools) {
    SCOPED_TRACE(real.file);
    const Model model = stroke(real);
    const Tool tool = model.bodies[0].tool.value_or(Tool{});
    expect_edge(tool.cutting_edge, Vector3::Zero(), real.width, 0.02);
    EXPECT_EQ(tool.teeth.count, real.teeth);
    Batch simulation = start(model);
    run_until(simulation, 2.9);
    EXPECT_LT(simulation.body(0, 0).soil_force.x(), 0);
    const int x = static_cast<int>(std::lround(-model.origin.x() / real.resolution));
    const int y = static_cast<int>(std::lround(-model.origin.y() / real.resolution));
    const SurfacePatch cut = simulation.surface(0, {x, y, x + 1, y + 1});
    EXPECT_NEAR((cut.now[0] - cut.start[0]) / real.resolution, -1.5, 0.5);
    if (real.attack_deg == real.carry_deg) continue;
    run_until(simulation, 5);
    const double swept_kg =
        30 * 1.5 * real.resolution * real.resolution * real.width * model.soil.density;
    EXPECT_GT(simulation.body(0, 0).payload, swept_kg / 3);
  }
}

}  // namespace
}  // namespace berm::test
