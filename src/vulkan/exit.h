// Leaving the driver alone once the process exits. A driver is loaded late, so its static destructors run
// before those of the program, which may release devices, and while queues still run.
#pragma once

namespace weft::vulkan {

/// Has `stop` called once when the process exits, after the last DriverUse has ended and, as far as can be
/// arranged, before any static destructor of a driver. Every later Vulkan call reports a lost device.
void stopAtExit(void (*stop)());

bool isExiting();

/// A queue's thread holds one while it calls the driver.
class DriverUse {
 public:
  /// Once the process exits, this throws DeviceLost without a message: work that is left over is no fault.
  DriverUse();
  DriverUse(const DriverUse&) = delete;
  DriverUse& operator=(const DriverUse&) = delete;
  ~DriverUse();
};

}  // namespace weft::vulkan
