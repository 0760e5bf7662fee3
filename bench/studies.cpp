#include "studies.h"

#include <fmt/core.h>

#include <stdexcept>

namespace weft::bench {

const SceneRecipe& recipeNamed(std::string_view name) {
  for (const SceneRecipe& recipe : sceneRecipes()) {
    if (recipe.name == name) return recipe;
  }
  throw std::invalid_argument(fmt::format("There is no scene \"{}\".", name));
}

std::vector<SceneRecipe> scenesOr(const Options& options, std::initializer_list<std::string_view> usual) {
  if (options.scenesNamed) return options.scenes;
  std::vector<SceneRecipe> recipes;
  for (const std::string_view name : usual) recipes.push_back(recipeNamed(name));
  return recipes;
}

}  // namespace weft::bench
