// From the records of a whole frame to the history of one pixel of one target.
#include "explain/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "explain/words.h"

namespace weft::explain {
namespace {

using Events = std::vector<Value>;

bool isEvent(const Value& event, std::string_view kind) { return event["event"].is(kind); }
bool sameId(const Value& one, const Value& other) { return one["id"].is(other["id"].text()); }

/// Puts what the adapter really stored into the record of its draw.
void mergeStored(const Value& stored, Events& events) {
  for (auto draw = events.rbegin(); draw != events.rend(); ++draw) {
    if (!isEvent(*draw, "draw") || (*draw)["draw"].number() != stored["draw"].number()) continue;
    for (Value& slot : draw->member("targets").items()) {
      for (const Value& after : stored["targets"].items()) {
        if (sameId(slot["target"], after))
          slot.set("stored", after["stored"]).set("matches", after["matches"]);
      }
    }
    return;
  }
}

Events readEvents(std::string_view records, Value& notes) {
  Events events;
  size_t unreadable = 0;
  while (!records.empty()) {
    const std::string_view line = records.substr(0, records.find('\n'));
    records.remove_prefix(std::min(line.size() + 1, records.size()));
    std::optional<Value> event = Value::parse(line);
    if (!event || !event->has("event")) {
      ++unreadable;
    } else if (isEvent(*event, "stored")) {
      mergeStored(*event, events);
    } else if (isEvent(*event, "limit") || isEvent(*event, "error")) {
      const auto isSame = [&](const Value& note) { return note.is((*event)["message"].text()); };
      if (std::ranges::none_of(notes.items(), isSame)) notes.append((*event)["message"]);
    } else {
      events.push_back(std::move(*event));
    }
  }
  if (unreadable > 0)
    notes.append(
        Value::ofText(fmt::format("Left out: {} cut off or damaged.", counted(unreadable, "record"))));
  return events;
}

const Value* lastEvent(const Events& events, std::string_view kind) {
  for (auto event = events.rbegin(); event != events.rend(); ++event) {
    if (isEvent(*event, kind)) return &*event;
  }
  return nullptr;
}

/// Those that were drawn to come first, so that their numbers do not depend on the pixel.
Value listTargets(const Events& events) {
  Value targets = Value::ofList();
  const auto add = [&](const Value& target) -> Value& {
    for (Value& known : targets.items()) {
      if (sameId(known, target)) return known;
    }
    const Value number = Value::ofNumber(targets.items().size() + 1);
    return targets.append(target).set("number", number).set("presented", Value::ofFlag(false));
  };
  for (const Value& event : events) {
    if (isEvent(event, "target")) add(event["target"]).set("drawn", Value::ofFlag(true));
    if (isEvent(event, "present")) add(event["target"]).set("presented", Value::ofFlag(true));
  }
  for (const Value& event : events) {
    if (event.has("target")) add(event["target"]);
    if (event.has("source")) add(event["source"]);
    for (const Value& slot : event["targets"].items()) add(slot["target"]).set("drawn", Value::ofFlag(true));
  }
  return targets;
}

const Value* findTarget(const Value& targets, const Value& wanted) {
  for (const Value& target : targets.items()) {
    if (sameId(target, wanted)) return &target;
  }
  return nullptr;
}

const Value* chooseTarget(const Events& events, const Value& targets, const Question& question) {
  if (question.target) {
    for (const char* key : {"name", "number"}) {
      for (const Value& target : targets.items()) {
        const Value& label = target[key];
        if ((label.isNumber() ? numbers(label) : label.text()) == *question.target) return &target;
      }
    }
    return nullptr;
  }
  for (const char* kind : {"present", "target"}) {
    if (const Value* event = lastEvent(events, kind)) return findTarget(targets, (*event)["target"]);
  }
  for (auto event = events.rbegin(); event != events.rend(); ++event) {
    if (isEvent(*event, "clear") && (*event)["target"]["kind"].is("color"))
      return findTarget(targets, (*event)["target"]);
  }
  return nullptr;
}

Value describeEnding(const Ending& ending) {
  std::string text = fmt::format("The program exited with status {}.", ending.status);
  if (ending.signal != 0)
    text = fmt::format("The program was ended by signal {} ({}).", ending.signal, ::strsignal(ending.signal));
  if (ending.stopped) text = "The program was stopped, since it went on after its window was asked to close.";
  Value value;
  value.set("status", Value::ofNumber(ending.status));
  value.set("signal", ending.signal != 0 ? Value::ofNumber(ending.signal) : Value());
  return value.set("stopped", Value::ofFlag(ending.stopped)).set("text", Value::ofText(text));
}

void setProblem(Value& report, const char* problem, std::string sentence) {
  report.set("problem", Value::ofText(problem)).set("summary", Value::ofText(std::move(sentence)));
}

void explainNoTarget(Value& report, const Events& events, const Question& question) {
  const Value* frames = lastEvent(events, "frames");
  if (events.empty()) {
    setProblem(report, "no_device", "The program never drew: it made no Direct3D device with Weft.");
  } else if (question.target && !report["targets"].items().empty()) {
    setProblem(report, "no_such_target",
               fmt::format("Frame {} has no target with the name or number \"{}\".", question.frame,
                           *question.target));
  } else if (question.frame > 1) {
    setProblem(
        report, "no_frame",
        fmt::format("Frame {} never came: {}", question.frame,
                    frames && (*frames)["count"].number() > 0
                        ? fmt::format("the last that the program is known to have presented is frame {}.",
                                      numbers((*frames)["count"]))
                        : "the program ended sooner. One without a swap chain has only frame 1."));
  } else {
    setProblem(report, "no_drawing",
               "The program never drew: it made a device, but drew to no target and presented no frame.");
  }
}

/// The draw's record of a target, or null.
const Value* slotOf(const Value& draw, const Value& target) {
  for (const Value& slot : draw["targets"].items()) {
    if (sameId(slot["target"], target)) return &slot;
  }
  return nullptr;
}

bool copiesInPlace(const Value& copy, const Value& report) {
  return !copy.has("source_pixel") || numbers(copy["source_pixel"]) == numbers(report["pixel"]);
}

Value drawStep(const Value& draw, const Value& slot) {
  const auto wasDrawn = [](const Value& primitive) { return primitive["fate"].is("drawn"); };
  Value step;
  step.set("kind", Value::ofText("draw")).set("draw", draw["draw"]).set("slot", slot["slot"]);
  step.set("wrote", Value::ofFlag(std::ranges::any_of(draw["primitives"].items(), wasDrawn)));
  step.set("stored", slot[slot.has("stored") ? "stored" : "predicted"]);
  return step.set("matches", slot["matches"]);
}

/// Goes back in time, and from a copy on to its source.
void gatherHistory(Value& report, const Events& events) {
  std::vector<Value> history, draws;
  std::vector<const Value*> followed = {&report["target"]};
  for (auto event = events.rbegin(); event != events.rend(); ++event) {
    for (const Value* target : followed) {
      Value step;
      if (const Value* slot = slotOf(*event, *target)) {
        step = drawStep(*event, *slot);
        draws.emplace_back(*event).erase("event");
      } else if ((isEvent(*event, "clear") || isEvent(*event, "copy")) &&
                 sameId((*event)["target"], *target)) {
        step.set("kind", (*event)[event->has("kind") ? "kind" : "event"]).set("wrote", Value::ofFlag(true));
        step.set("stored", (*event)["stored"]);
      } else {
        continue;
      }
      step.set("target", (*target)["number"]);
      const Value* source = findTarget(report["targets"], (*event)["source"]);
      if (source) step.set("source", (*source)["number"]).set("source_pixel", (*event)["source_pixel"]);
      if (source) step.set("followed", Value::ofFlag(copiesInPlace(*event, report)));
      if (step["followed"].flag()) followed.push_back(source);
      history.push_back(std::move(step));
      break;
    }
  }
  std::ranges::reverse(history);
  std::ranges::reverse(draws);
  report.set("history", Value::ofList(std::move(history))).set("draws", Value::ofList(std::move(draws)));
}

void gatherResult(Value& report, const Events& events) {
  const Value target = report["target"];
  Value stored, image;
  for (const Value& event : events) {
    const Value* slot = slotOf(event, target);
    if (slot) stored = drawStep(event, *slot)["stored"];
    if (!sameId(event["target"], target)) continue;
    if (event.has("stored")) stored = event["stored"];
    if (event.has("image")) image = event["image"];
  }
  report.set("stored", std::move(stored)).set("image", std::move(image));
}

void dropImages(Value& value) {
  value.erase("image");
  for (Value& item : value.items()) dropImages(item);
}

}  // namespace

Value buildReport(std::string_view records, const Question& question, const Ending& ending) {
  Value notes = Value::ofList();
  const Events events = readEvents(records, notes);
  Value report;
  report.set("summary", {}).set("problem", {});
  report.set("pixel", Value::ofList({Value::ofNumber(question.x), Value::ofNumber(question.y)}));
  report.set("frame", Value::ofNumber(question.frame)).set("ending", describeEnding(ending));
  report.set("target", {}).set("stored", {});
  for (const char* key : {"advice", "history", "draws"}) report.set(key, Value::ofList());
  report.set("targets", listTargets(events)).set("notes", std::move(notes));

  const Value* chosen = chooseTarget(events, report["targets"], question);
  if (!chosen) {
    explainNoTarget(report, events, question);
    return report;
  }
  const Value target = *chosen;
  report.set("target", target);
  if (question.x >= target["width"].number() || question.y >= target["height"].number()) {
    setProblem(
        report, "outside_target",
        fmt::format("Pixel {} is outside {}, which is {}: X runs from 0 to {}, and Y from 0 to {}.",
                    numbers(report["pixel"]), targetName(target), sizeText(target),
                    numberText(target["width"].number() - 1), numberText(target["height"].number() - 1)));
    return report;
  }
  gatherHistory(report, events);
  gatherResult(report, events);
  report.set("advice", advise(report));
  report.set("summary", Value::ofText(summarize(report)));
  return report;
}

std::string jsonReport(Value report) {
  dropImages(report);
  return report.json() + "\n";
}

}  // namespace weft::explain
