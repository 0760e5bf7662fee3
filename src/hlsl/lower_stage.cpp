// Lowers an entry point, and what it exchanges with the stages before and after it.
#include <algorithm>

#include "hlsl/lowerer.h"

namespace weft::hlsl {

std::vector<Values> Lowerer::entryArguments() {
  std::map<const Variable*, Values> inputs;
  for (uint32_t id = 0; id < unit_->ports.inputs.size(); ++id) {
    const Port& port = unit_->ports.inputs[id];
    for (uint32_t vertex = 0; vertex < std::max(port.vertices, 1U); ++vertex) {
      Values values;
      for (uint32_t i = 0; i < port.components.size(); ++i)
        values.push_back(builder_.leaf(Value::Kind::Input, id, vertex * kLanes + port.first + i));
      if (port.base == Base::Bool) values = builder_.lanewise(Opcode::INe, {values, {kZero}});
      if (port.isSignOfFace) values = builder_.select(values, {builder_.real(1)}, {builder_.real(-1)});
      const auto deliver = [&](const Variable* parameter, const std::vector<uint32_t>& components) {
        spend(kEntrySteps);
        const uint32_t first = vertex == 0 ? 0 : vertex * parameter->type->element->size;
        inputs[parameter].resize(parameter->type->size);
        for (size_t i = 0; i < components.size(); ++i) inputs[parameter][first + components[i]] = values[i];
      };
      deliver(port.parameter, port.components);
      for (const auto& [parameter, components] : port.readers) deliver(parameter, components);
    }
  }
  std::vector<Values> arguments;
  uint32_t streams = 0;
  for (const Variable* parameter : unit_->entry.parameters) {
    spend(kEntrySteps);
    if (parameter->type->isObject(ObjectClass::Stream) && unit_->ports.writesVertices) {
      arguments.push_back({builder_.leaf(Value::Kind::Stream, streams++)});
    } else {
      arguments.push_back(isUniformParameter(*parameter) ? load(uniformPlace(*parameter), parameter->type)
                                                         : inputs[parameter]);
    }
  }
  return arguments;
}

/// `whole` is the parameter, return value or vertex of which the port carries a part.
void Lowerer::writeOutput(uint32_t port, const Values& whole) {
  Instr output{.kind = Instr::Kind::Output, .sources = {{}}, .id = port};
  for (const uint32_t component : unit_->ports.outputs[port].components) {
    output.parts.push_back(unit_->ports.outputs[port].first + output.parts.size());
    output.sources[0].values.push_back(whole[component]);
  }
  builder_.append(std::move(output));
}

void Lowerer::lowerEntry() {
  const Function& entry = unit_->entry;
  builder_.setLocation(entry.location);
  flow_.slots().resize(unit_->module.staticSlotCount, kZero);
  for (const Variable* uniform : unit_->module.writtenUniforms)
    store(placeOf(*uniform), load(uniformPlace(*uniform), uniform->type), uniform->type);
  for (const Variable* variable : unit_->module.statics) {
    builder_.setLocation(variable->location);
    const Values values =
        variable->initialiser ? evaluate(*variable->initialiser) : Values(variable->type->size, kZero);
    store(placeOf(*variable), values, variable->type);
  }
  builder_.setLocation(entry.location);
  std::vector<Values> arguments = entryArguments();
  const Values result = invoke(entry, arguments);
  if (unit_->ports.writesVertices) return;
  const std::vector<Port>& outputs = unit_->ports.outputs;
  const auto wholeOf = [&](const Port& port) -> const Values& {
    return port.parameter
               ? arguments[std::ranges::find(entry.parameters, port.parameter) - entry.parameters.begin()]
               : result;
  };
  Values position;
  for (const Port& port : outputs) {
    if (port.element.systemValue != shader::SystemValue::Position) continue;
    for (const uint32_t component : port.components) position.push_back(wholeOf(port)[component]);
  }
  Values distances;
  for (const Expr* plane : unit_->layout.clipPlanes) {
    if (position.size() != kLanes)
      error(plane->location, Code::BadSemantic, "[clipplanes] needs one SV_Position output");
    distances.push_back(builder_.dot(position, evaluate(*plane)));
  }
  for (uint32_t id = 0; id < outputs.size(); ++id)
    writeOutput(id, outputs[id].ofClipPlanes ? distances : wholeOf(outputs[id]));
}

/// An array of vertices can be indexed in the input registers themselves.
std::optional<Values> Lowerer::chooseInput(ValueId choice, const std::vector<Values>& candidates) {
  for (size_t i = 0; i < candidates[0].size(); ++i) {
    const Value& first = graph_[candidates[0][i]];
    for (uint32_t row = 0; row < candidates.size(); ++row) {
      const Value& value = graph_[candidates[row][i]];
      if (value.kind != Value::Kind::Input || value.id != first.id || value.part != first.part + row * kLanes)
        return std::nullopt;
    }
  }
  Values values;
  for (const ValueId id : candidates[0]) {
    const Value first = graph_[id];
    const Values words = builder_.read({.kind = Instr::Kind::LoadInput,
                                        .sources = {{{choice}}},
                                        .id = first.id,
                                        .offset = first.part / kRegisterWords});
    values.push_back(words[first.part % kRegisterWords]);
  }
  return values;
}

void Lowerer::streamMethod(const Expr& expr) {
  const ValueId stream = evaluate(*expr.operands[0])[0];
  if (graph_[stream].kind != Value::Kind::Stream) {
    unrollForConstant();
    error(expr.location, Code::ObjectNotLiteral,
          "which of the geometry shader's streams this is must be known while compiling");
  }
  const bool appends = expr.name == "Append";
  const Values vertex = appends ? evaluate(*expr.operands[1]) : Values();
  builder_.setLocation(expr.location);
  for (uint32_t id = 0; appends && id < unit_->ports.outputs.size(); ++id) {
    if (unit_->ports.outputs[id].element.stream == graph_[stream].id) writeOutput(id, vertex);
  }
  builder_.perform(unit_->target.model < Target::k50
                       ? effect(appends ? Opcode::Emit : Opcode::Cut)
                       : effect(appends ? Opcode::EmitStream : Opcode::CutStream, {{stream}}));
}

Values Lowerer::evaluateAttribute(const Expr& expr, const std::vector<Values>& arguments) {
  const Opcode opcode = expr.name.ends_with("Centroid")  ? Opcode::EvalCentroid
                        : expr.name.ends_with("Snapped") ? Opcode::EvalSnapped
                                                         : Opcode::EvalSampleIndex;
  Values results;
  for (const ValueId id : arguments[0]) {
    const Value input = graph_[id];
    const Port* port = input.kind == Value::Kind::Input ? &unit_->ports.inputs[input.id] : nullptr;
    if (!port || port->registerType != shader::RegisterType::Input ||
        port->element.systemValue == shader::SystemValue::Position) {
      if (!port) unrollForConstant();
      error(expr.location, Code::WrongProfile,
            "'{}' needs an input of the shader as it came in, other than SV_Position or coverage", expr.name);
    }
    Values whole;
    for (uint32_t i = 0; i < port->components.size(); ++i)
      whole.push_back(builder_.leaf(Value::Kind::Input, input.id, port->first + i));
    Instr instr = fetch(opcode, {whole});
    if (arguments.size() > 1) instr.sources.push_back({arguments[1]});
    results.push_back(builder_.read(std::move(instr), whole.size())[input.part % kLanes - port->first]);
  }
  return results;
}

}  // namespace weft::hlsl
