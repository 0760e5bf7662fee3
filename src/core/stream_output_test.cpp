// Linking stream output declarations (§14.1).
#include "core/stream_output.h"

#include "core/test_objects.h"

namespace weft::core {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

StreamOutputLayout link(const std::vector<StreamOutputEntry>& entries,
                        const std::vector<uint32_t>& strides = {}) {
  const shader::Signature outputs = {{.semanticName = "POSITION", .reg = 0, .mask = 0xF},
                                     {.semanticName = "UV", .reg = 1, .mask = 0xC},
                                     {.semanticName = "UV", .reg = 0, .mask = 0x1, .stream = 2}};
  return linkStreamOutput(outputs, entries, strides, 0);
}

TEST(StreamOutput, PacksEntriesAndGapsInOrder) {
  const StreamOutputLayout layout = link(
      {{0, "position", 0, 0, 3, 0}, {2, "UV", 0, 0, 1, 3}, {0, nullptr, 0, 0, 5, 0}, {0, "UV", 0, 1, 1, 0}});
  EXPECT_THAT(layout.elements, ElementsAre(FieldsAre(0, 0, 0, 0, 3, 0), FieldsAre(2, 3, 0, 0, 1, 0),
                                           FieldsAre(0, 0, 1, 3, 1, 32)));
  EXPECT_THAT(layout.strides, ElementsAre(36, 0, 0, 4));
  EXPECT_THAT(link({{0, "UV", 0, 0, 2, 0}}, {20, 8}).strides, ElementsAre(20, 0, 0, 0));
}

TEST(StreamOutput, RefusalsNameTheirCause) {
  EXPECT_REFUSED(link({{1, "UV", 0, 0, 1, 0}}), "UV0, which stream 1");
  EXPECT_REFUSED(link({{0, "UV", 0, 1, 2, 0}}), "it has 2");
  EXPECT_REFUSED(link({{0, "UV", 0, 0, 2, 0}, {0, "UV", 0, 1, 1, 1}}), "twice");
  EXPECT_REFUSED(link({{0, "UV", 0, 0, 2, 0}, {2, "UV", 0, 0, 1, 0}}), "two streams");
  EXPECT_REFUSED(link({{0, nullptr, 0, 0, 2, 1}}), "only gaps");
  EXPECT_REFUSED(link({{0, "UV", 0, 0, 2, 1}}, {8}), "no stride");
  EXPECT_REFUSED(link({{0, "UV", 0, 0, 2, 0}}, {4}), "stride is 4");
  EXPECT_REFUSED(link({{0, "UV", 0, 0, 2, 0}}, {10}), "multiple of 4");
}

}  // namespace
}  // namespace weft::core
