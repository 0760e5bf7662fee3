// Commands whose arguments lie in buffers: indirect draws and dispatches, generated commands and predicates.
#pragma once

#include "core/commands.h"
#include "vulkan/api.h"

namespace weft::vulkan {

class Transfers;

/// Draws, inside rendering and with all state bound.
void drawIndirect(VkCommandBuffer commands, const core::DrawIndirect& draw);

/// Vulkan's indirect commands, tightly packed.
struct PreparedRecords {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  uint32_t count = 0;
};

// The rest are used as Transfers' calls are, and all but the first may submit.

/// One VkDrawIndirectCommand. A barrier must come before its use.
PreparedRecords prepare(Transfers& transfers, const core::DrawAuto& draw);

/// VkDispatchIndirectCommands, each a unit of work of its own. Those not to be run have no groups.
PreparedRecords prepare(Transfers& transfers, const core::DispatchIndirect& dispatch);

/// Records the commands into an empty list, for the caller to run under the present predicate.
void generate(Transfers& transfers, const core::Generated& command, core::CommandList& list);

/// Whether the predicate says to skip. Deciding on the host lets it govern copies, as Vulkan's cannot.
bool skips(Transfers& transfers, const core::SetPredicate& predicate);

}  // namespace weft::vulkan
