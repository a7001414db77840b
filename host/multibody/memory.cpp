#include "host/multibody/memory.hpp"

#include <algorithm>
#include <cmath>

#include "host/multibody/transfers.hpp"

namespace berm::multibody {
namespace {

template <typename Visit>
void for_each_coordinate(const Memory& memory, Visit visit) {
  for (const BodyState& body : memory.bodies) {
    for (const double number : body.pose.rotation.coeffs()) visit(number);
    for (const Vector3* vector :
         {&body.pose.position, &body.centre, &body.velocity, &body.angular_velocity}) {
      for (const double number : *vector) visit(number);
    }
  }
  for (const JointState& joint : memory.joints) {
    visit(joint.reading.position);
    visit(joint.reading.velocity);
    visit(joint.reading.effort);
    visit(joint.motor.demand);
  }
  for (const DrivelineState& driveline : memory.drivelines) {
    const DrivelineReading& reading = driveline.reading;
    for (const double number : {reading.engine_speed, reading.engine_torque, reading.output_speed,
                                reading.output_torque, driveline.gear_time}) {
      visit(number);
    }
    for (const ShaftState& shaft : driveline.shafts) visit(shaft.torque);
  }
}

}  // namespace

RigidMemory Memory::recall(const RigidContact& contact) const {
  const Vector3 arm = contact.touch.point - bodies[contact.bodies[0]].centre;
  RigidMemory found;
  found.guess = first_guess(contact.touch.gap);
  double nearest = unbounded;
  auto old = std::lower_bound(
      rigid_contacts.begin(), rigid_contacts.end(), contact.shapes,
      [](const RigidMemory& memory, std::uint64_t shapes) { return memory.shapes < shapes; });
  for (; old != rigid_contacts.end() && old->shapes == contact.shapes; ++old) {
    const double distance = (old->arm - arm).squaredNorm();
    if (distance < nearest) {
      nearest = distance;
      found = *old;
    }
  }
  found.shapes = contact.shapes;
  found.arm = arm;
  return found;
}

ContactGuess Memory::recall(const SoilContact& contact) const {
  for (const SoilMemory& old : soil_contacts) {
    if (old.key == contact.key) return old.guess;
  }
  return first_guess(contact.gap);
}

bool Memory::finite() const {
  bool all = true;
  for_each_coordinate(*this, [&](double number) { all = all && std::isfinite(number); });
  return all;
}

// These are found through their second argument, so they cannot be in an unnamed namespace.
static void transfer(Archive& archive, ContactGuess& guess) {
  archive(guess.bound, guess.grip.sliding, guess.grip.pressed, guess.grip.softness, guess.direction,
          guess.impulse);
}

static void transfer(Archive& archive, JointState& joint) {
  MotorState& motor = joint.motor;
  archive(joint.reading, joint.low_stop, joint.high_stop);
  archive(motor.mode, motor.delay.oldest, motor.demand, motor.due, motor.bound);
  archive.fixed(motor.delay.commands);
}

static void transfer(Archive& archive, ShaftState& shaft) { archive(shaft.torque, shaft.friction); }

static void transfer(Archive& archive, DrivelineState& driveline) {
  archive(driveline.reading, driveline.gear_time, driveline.governor, driveline.clutch);
  archive.fixed(driveline.shafts);
}

static void transfer(Archive& archive, RigidMemory& contact) {
  archive(contact.shapes, contact.index, contact.arm, contact.guess, contact.arrival_speed);
}

static void transfer(Archive& archive, ContactHistory::Entry& entry) {
  archive(entry.movers, entry.block, entry.normal, entry.impulse);
}

static void transfer(Archive& archive, SoilMemory& contact) { archive(contact.key, contact.guess); }

void Memory::transfer(Archive& archive) {
  archive.fixed(bodies);
  archive.fixed(joints);
  archive.fixed(drivelines);
  archive(rigid_contacts, history.entries(), soil_contacts);
}

}  // namespace berm::multibody
