// Numbers keys from 0 in the order in which they first appear. That is all that groups, clusters
// and modes need of a hash table, so it holds nothing else and stays in cache for longer.
#ifndef MARGINSFAST_NUMBERING_H
#define MARGINSFAST_NUMBERING_H

#include <cstdint>
#include <vector>

#include "columns.h"

namespace marginsfast {

using Key = std::uint64_t;

// The two zeros have one key.
Key key_of(double value);
double value_of(Key key);

class Numbering {
 public:
  // Forgets the keys, and makes room for this many.
  void reset(Index expected);

  void number(const Key* keys, int count, int* numbers);

  const std::vector<Key>& keys() const { return keys_; }

 private:
  void make_room(Index keys);
  std::size_t home(Key key) const;
  int& slot_of(Key key);

  std::vector<Key> keys_;
  std::vector<int> slots_;  // A key's number, or -1.
  int shift_ = 0;
};

}  // namespace marginsfast

#endif
