// Learns tags from features of your own, under the BIO scheme.
#include <amortix/amortix.h>

#include <iostream>
#include <string>
#include <vector>

using amortix::Feature;
using amortix::Sequence;

amortix::Features features_of(const std::string& word) {
  return {Feature{"bias"}, Feature{word}, Feature{word[0] < 'a' ? "capital" : "small"}};
}

int main() {
  const Sequence task{{.tags = {"O", "B-Name", "I-Name"}, .scheme = Sequence::Scheme::bio}};

  amortix::Examples examples;
  const auto add = [&](const std::vector<std::string>& words, const std::vector<int>& tags) {
    Sequence::Problem problem;
    std::vector<amortix::Features> features;
    for (const std::string& word : words) {
      problem.add_token({0, 0, 0});
      features.push_back(features_of(word));
    }
    Sequence::Answer gold;
    gold.tags = tags;
    examples.add(task, problem, features, gold);
  };
  add({"we", "saw", "New", "York"}, {0, 0, 1, 2});
  add({"San", "Jose", "is", "warm"}, {1, 2, 0, 0});
  const amortix::Training training = amortix::train(examples, {.c = 1});

  Sequence::Problem problem;
  for (const char* word : {"in", "San", "York"})
    problem.add_token(training.weights.scores(features_of(word)));
  for (const int tag : amortix::Solver{}.solve(task, problem).tags)
    std::cout << task.schema().tags[tag] << '\n';
}

//> O
//> B-Name
//> I-Name
