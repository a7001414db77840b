// Makes a GPU the calling thread's current one for a while.
#pragma once

namespace berm {

/// CUDA keeps a current device for each host thread, and the thread may be the caller's: PyTorch
/// would put its next tensor wherever berm had left it. So every entry point holds one of these.

class OnDevice {
 public:
  /// For a GPU that has been opened. It never throws, so that deleters can use it.
  explicit OnDevice(int index);
  ~OnDevice();
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

 private:
  void* before_ = nullptr;  ///< A CUcontext.
};

}  // namespace berm
