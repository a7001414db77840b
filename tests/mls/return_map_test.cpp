// The yield surfaces and the return to them, on principal stresses in double precision.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "berm/input_error.hpp"
#include "host/model/solid_material.hpp"

namespace berm::test {
namespace {

constexpr double a_degree = std::numbers::pi / 180;

SolidMaterial loam(Yielding yielding, double dilatancy_deg = 30) {
  return {1800, 20e6, 0.3, yielding, 30 * a_degree, dilatancy_deg * a_degree, 10e3};
}

SolidMaterial capped_loam(Yielding yielding) {
  SolidMaterial soil = loam(yielding);
  soil.cap = {.pressure = 150e3, .max_compaction = 0.1, .hardening = 1e-6};
  return soil;
}

Symmetric<double> any_stress(std::mt19937& random) {
  std::normal_distribution<double> part(0, 80e3);
  const auto next = [&] { return part(random); };
  return Symmetric<double>{next(), next(), next(), next(), next(), next()} +
         isotropic(2 * next() - 80e3);
}

template <class Real>
Symmetric<Real> returned(const SolidMaterial& soil, Symmetric<Real> stress) {
  Hardening<Real> hardening = first_hardening<Real>(soil);
  return_stress(elastoplastic_of<Real>(soil), hardening, stress);
  return stress;
}

double size_of(const Symmetric<double>& a) { return std::sqrt(contracted(a, a)); }

TEST(ReturnMap, LandsOnMohrAndCoulombsSurfaceAtEveryLodeAngle) {
  const SolidMaterial soil = loam(Yielding::mohr_coulomb, 0);
  for (const double middle : {0.0, 0.2, 0.5, 0.9, 1.0}) {
    const auto stress = returned<double>(soil, {-20e3, -20e3 - middle * 600e3, -620e3, 0, 0, 0});
    const double strength = 2 * soil.cohesion * std::cos(soil.friction_angle) -
                            (stress.xx + stress.zz) * std::sin(soil.friction_angle);
    EXPECT_NEAR((stress.xx - stress.zz) / strength, 0.995, 0.006) << middle;
    EXPECT_NEAR(trace(stress), -660e3 - middle * 600e3, 1e-3) << "It dilated.";
  }
}

TEST(ReturnMap, AssociatedFlowDoesTheMostWork) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (const Yielding yielding : {Yielding::mohr_coulomb, Yielding::drucker_prager}) {
    const SolidMaterial soil = loam(yielding);
    for (int k = 0; k < 500; ++k) {
      const Symmetric<double> trial = any_stress(random);
      const Symmetric<double> stress = returned(soil, trial);
      const Symmetric<double> flow = strain_of(elastoplastic_of<double>(soil), trial - stress);
      const Symmetric<double> other = returned(soil, any_stress(random));
      EXPECT_GE(contracted(flow, stress - other), -1e-6 * size_of(flow) * size_of(trial));
    }
  }
}

TEST(ReturnMap, AReturnedStressStaysAndFloatsAgreeWithDoubles) {
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (const Yielding yielding : {Yielding::mohr_coulomb, Yielding::drucker_prager}) {
    const SolidMaterial soil = capped_loam(yielding);
    const Elastoplastic<double> material = elastoplastic_of<double>(soil);
    for (int k = 0; k < 500; ++k) {
      const Symmetric<double> t = any_stress(random);
      Hardening<double> hardening = first_hardening<double>(soil);
      Symmetric<double> once = t;
      return_stress(material, hardening, once);
      Symmetric<double> twice = once;
      return_stress(material, hardening, twice);
      EXPECT_LT(size_of(twice - once), 1e-6 * size_of(t));

      const auto f = [](double value) { return static_cast<float>(value); };
      const auto s = returned<float>(soil, {f(t.xx), f(t.yy), f(t.zz), f(t.yz), f(t.xz), f(t.xy)});
      EXPECT_LT(size_of(Symmetric<double>{s.xx, s.yy, s.zz, s.yz, s.xz, s.xy} - once),
                1e-3 * size_of(t));
    }
  }
}

TEST(ReturnMap, EvenTensionEndsAtTheCap) {
  SolidMaterial soil = loam(Yielding::mohr_coulomb);
  soil.tension = 2e3;
  EXPECT_NEAR(returned(soil, isotropic(50e3)).zz, 2e3, 1e-3);
}

TEST(SolidMaterial, AnImpossibleOneIsRefusedWithTheReason) {
  const auto reason = [](const auto& change) -> std::string {
    SolidMaterial soil = capped_loam(Yielding::mohr_coulomb);
    change(soil);
    try {
      elastoplastic_of<float>(soil);
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  using Soil = SolidMaterial;
  EXPECT_EQ(reason([](Soil&) {}), "");
  EXPECT_NE(reason([](Soil& s) { s.poissons_ratio = 0.5; }).find("Poisson"), std::string::npos);
  EXPECT_NE(reason([](Soil& s) { s.density = NAN; }).find("density"), std::string::npos);
  EXPECT_NE(reason([](Soil& s) { s.dilatancy_angle = 1; }).find("dilatancy"), std::string::npos);
  EXPECT_NE(reason([](Soil& s) { s.tension = 30e3; }).find("tension"), std::string::npos);
  EXPECT_NE(reason([](Soil& s) { s.cap = {1e3, 0.1, 1e-6}; }).find("overlap"), std::string::npos);
}

}  // namespace
}  // namespace berm::test
