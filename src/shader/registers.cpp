// The register table.
#include "shader/registers.h"

#include "base/error.h"

namespace weft::shader {
namespace {

constexpr uint8_t bit(Stage stage) { return 1 << static_cast<int>(stage); }
constexpr uint8_t kAny = (1 << kStageCount) - 1;
constexpr uint8_t kHs = bit(Stage::Hull), kDs = bit(Stage::Domain), kGs = bit(Stage::Geometry),
                  kPs = bit(Stage::Pixel), kCs = bit(Stage::Compute), kGraphics = kAny & ~kCs;

using Role = RegisterInfo::Role;
using Type = RegisterType;

constexpr RegisterInfo kTable[] = {
    {Type::Temp, "r", Role::Storage, 1, Selection::None, kAny},
    {Type::Input, "v", Role::Input, 1, Selection::Mask, kGraphics & ~kDs},
    {Type::Output, "o", Role::Output, 1, Selection::Mask, kGraphics},
    {Type::IndexableTemp, "x", Role::Storage, 2, Selection::None, kAny},
    {Type::Immediate32, "l", Role::Constant, 0, Selection::None, kAny},
    {Type::Immediate64, "d", Role::Constant, 0, Selection::None, kAny},
    {Type::Sampler, "s", Role::Binding, 1, Selection::None, kAny},
    {Type::Resource, "t", Role::Binding, 1, Selection::None, kAny},
    {Type::ConstantBuffer, "cb", Role::Constant, 2, Selection::None, kAny},
    {Type::ImmediateConstantBuffer, "icb", Role::Constant, 1, Selection::None, kAny},
    {Type::Label, "l", Role::Other, 1, Selection::None, kAny},
    {Type::InputPrimitiveId, "vPrim", Role::Input, 0, Selection::None, kHs | kDs | kGs},
    {Type::OutputDepth, "oDepth", Role::Output, 0, Selection::Scalar, kPs},
    {Type::Null, "null", Role::Other, 0, Selection::None, kAny},
    {Type::Rasterizer, "rasterizer", Role::Other, 0, Selection::None, kPs},
    {Type::OutputCoverageMask, "oMask", Role::Output, 0, Selection::None, kPs},
    {Type::Stream, "m", Role::Other, 1, Selection::None, kGs},
    {Type::FunctionBody, "fb", Role::Other, 1, Selection::None, kAny},
    {Type::Interface, "fp", Role::Other, 3, Selection::None, kAny},
    {Type::OutputControlPointId, "vOutputControlPointID", Role::Input, 0, Selection::None, kHs},
    {Type::InputForkInstanceId, "vForkInstanceID", Role::Input, 0, Selection::None, kHs},
    {Type::InputJoinInstanceId, "vJoinInstanceID", Role::Input, 0, Selection::None, kHs},
    {Type::InputControlPoint, "vicp", Role::Input, 1, Selection::Mask, kHs | kDs},
    {Type::OutputControlPoint, "vocp", Role::Input, 1, Selection::Mask, kHs},
    {Type::InputPatchConstant, "vpc", Role::Input, 1, Selection::Mask, kHs | kDs},
    {Type::InputDomainPoint, "vDomain", Role::Input, 0, Selection::Mask, kDs},
    {Type::ThisPointer, "this", Role::Constant, 1, Selection::None, kAny},
    {Type::UnorderedAccessView, "u", Role::Binding, 1, Selection::None, kAny},
    {Type::GroupSharedMemory, "g", Role::Other, 1, Selection::None, kCs},
    {Type::InputThreadId, "vThreadID", Role::Input, 0, Selection::Mask, kCs},
    {Type::InputThreadGroupId, "vThreadGroupID", Role::Input, 0, Selection::Mask, kCs},
    {Type::InputThreadIdInGroup, "vThreadIDInGroup", Role::Input, 0, Selection::Mask, kCs},
    {Type::InputCoverageMask, "vCoverage", Role::Input, 0, Selection::Scalar, kPs},
    {Type::InputThreadIdInGroupFlattened, "vThreadIDInGroupFlattened", Role::Input, 0, Selection::None, kCs},
    {Type::InputGsInstanceId, "vGSInstanceID", Role::Input, 0, Selection::None, kGs},
    {Type::OutputDepthGreaterEqual, "oDepthGE", Role::Output, 0, Selection::Scalar, kPs},
    {Type::OutputDepthLessEqual, "oDepthLE", Role::Output, 0, Selection::Scalar, kPs},
    {Type::OutputStencilRef, "oStencilRef", Role::Output, 0, Selection::Scalar, kPs},
    {Type::InputInnerCoverage, "vInnerCoverage", Role::Input, 0, Selection::Scalar, kPs},
};

}  // namespace

const RegisterInfo& info(RegisterType type) {
  for (const RegisterInfo& row : kTable) {
    if (row.type == type) return row;
  }
  failInvalid("The shader has an operand of the unknown register type {}.", static_cast<int>(type));
}

bool hasVertexIndex(Stage stage, RegisterType type) {
  if (type == Type::Input) return stage == Stage::Geometry || stage == Stage::Hull;
  return type == Type::InputControlPoint || type == Type::OutputControlPoint;
}

Operand declaredOperand(const IoDeclaration& declaration) {
  const RegisterInfo& row = info(declaration.type);
  Operand operand = Operand::make(declaration.type);
  if (declaration.vertexCount != 0) operand.index[operand.indexCount++] = declaration.vertexCount;
  if (row.indexCount != 0) operand.index[operand.indexCount++] = declaration.reg;
  operand.minPrecision = declaration.minPrecision;
  if (row.declared == Selection::None) return operand;
  return row.declared == Selection::Scalar ? operand.scalar() : operand.masked(declaration.mask);
}

bool isGenerated(SystemValue value) {
  return value >= SystemValue::VertexId && value <= SystemValue::SampleIndex;
}

const ResourceDeclaration* findResource(const Program& program, const Operand& operand) {
  if (operand.index[0].relative) return nullptr;
  if (operand.type == Type::Resource) return findBinding(program.resources, operand.reg());
  if (operand.type == Type::UnorderedAccessView) return findBinding(program.unorderedViews, operand.reg());
  return nullptr;
}

std::vector<const Body*> bodies(const Program& program) {
  std::vector<const Body*> all = {&program};
  for (const HullPhase& phase : program.hullPhases) all.push_back(&phase);
  return all;
}

size_t instructionCount(const Program& program) {
  size_t count = 0;
  for (const Body* body : bodies(program)) count += body->instructions.size();
  return count;
}

}  // namespace weft::shader
