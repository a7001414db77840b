#include "device/runtime/cuda/on_device.hpp"

#include <dlfcn.h>

#include "device/runtime/cuda/cuda_call.hpp"

namespace berm {
namespace {

/// The driver's own calls, since going back to device 0 through the runtime would open that GPU on
/// a thread that had none. They are looked up, so that berm starts where there is no driver.
struct ContextCalls {
  int (*get)(void**) = nullptr;
  int (*set)(void*) = nullptr;

  ContextCalls() {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (driver == nullptr) return;
    get = reinterpret_cast<decltype(get)>(dlsym(driver, "cuCtxGetCurrent"));
    set = reinterpret_cast<decltype(set)>(dlsym(driver, "cuCtxSetCurrent"));
  }
};

const ContextCalls& context_calls() {
  static const ContextCalls calls;
  return calls;
}

}  // namespace

OnDevice::OnDevice(int index) {
  if (context_calls().get != nullptr) context_calls().get(&before_);
  forget_cuda_error(cudaSetDevice(index));
}

OnDevice::~OnDevice() {
  // A thread that had no context gets none back.
  if (context_calls().set != nullptr) context_calls().set(before_);
}

}  // namespace berm
