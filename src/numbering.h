// Numbers keys from 0 in the order in which they first appear. That is all that groups, clusters
// and modes need of a hash table, so it holds nothing else and stays in cache for longer.
#ifndef MARGINSFAST_NUMBERING_H
#define MARGINSFAST_NUMBERING_H

#include <cstdint>
#include <cstring>
#include <vector>

#include "columns.h"

namespace marginsfast {

using Key = std::uint64_t;

// The two zeros have one key.
inline Key key_of(double value) {
  Key key = 0;
  std::memcpy(&key, &value, sizeof key);
  return key << 1 == 0 ? 0 : key;
}

inline double value_of(Key key) {
  double value = 0;
  std::memcpy(&value, &key, sizeof value);
  return value;
}

// Its high bits are the good ones. Round doubles differ only in their own high bits, which the fold
// brings to bear on the product.
inline Key hash_of(Key key) {
  constexpr Key kGoldenRatio = 0x9e3779b97f4a7c15;
  return (key ^ (key >> 29)) * kGoldenRatio;
}

class Numbering {
 public:
  void reset();

  void number(const Key* keys, int count, int* numbers);

  const std::vector<Key>& keys() const { return keys_; }

 private:
  void make_room(Index keys);
  std::size_t home(Key key) const { return hash_of(key) >> shift_; }
  int& slot_of(Key key);

  std::vector<Key> keys_;
  std::vector<int> slots_;  // A key's number, or -1.
  int shift_ = 0;
};

}  // namespace marginsfast

#endif
