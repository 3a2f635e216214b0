// Two models made to agree: a part-of-speech tagger and a name finder read "Bill rose early", and a
// token is a proper noun exactly if it is part of a name. Alone, the tagger takes "rose" for a verb
// and the name finder for a surname. It prints:
//> pos token 0 PROPN
//> pos token 1 OTHER
//> pos token 2 OTHER
//> names token 0 B-PER
//> names token 1 O
//> names token 2 O
#include <amortix/amortix.h>

#include <iostream>

int main() {
  const amortix::Sequence tagger{{.tags = {"OTHER", "PROPN"}}};
  amortix::Sequence::Problem words;
  words.add_token({-1.5, -0.3});
  words.add_token({-0.1, -2.4});
  words.add_token({-0.1, -3.0});

  const amortix::Sequence finder{{.tags = {"O", "B-PER", "I-PER"}, .scheme = amortix::Sequence::Scheme::bio}};
  amortix::Sequence::Problem names;
  names.add_token({-2.0, -0.2, -4.0});
  names.add_token({-0.9, -3.5, -0.6});
  names.add_token({-0.1, -3.8, -3.2});

  amortix::ModelBuilder builder;
  const auto pos = builder.include(tagger, words, "pos ");     // two variables for each token
  const auto name = builder.include(finder, names, "names ");  // three for each token
  for (int t = 0; t < words.tokens(); ++t) builder.agree(pos[2 * t], name[3 * t]);

  const amortix::Model model = builder.build();
  for (const amortix::Variable one : amortix::Solver{}.solve(model, {}).ones)
    std::cout << model.name(one) << '\n';
}
