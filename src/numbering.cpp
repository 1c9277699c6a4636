#include "numbering.h"

namespace marginsfast {

void Numbering::reset() {
  keys_.clear();
  slots_.clear();
}

// At most half of the slots are ever taken, which keeps the searches short.
void Numbering::make_room(Index keys) {
  int bits = 4;
  while ((Index{1} << bits) < 2 * keys) ++bits;
  shift_ = 64 - bits;
  slots_.assign(std::size_t{1} << bits, -1);
  for (int k = 0; k < count_of(keys_); ++k) slot_of(keys_[k]) = k;
}

int& Numbering::slot_of(Key key) {
  std::size_t place = home(key);
  while (slots_[place] >= 0 && keys_[slots_[place]] != key)
    place = (place + 1) & (slots_.size() - 1);
  return slots_[place];
}

void Numbering::number(const Key* keys, int count, int* numbers) {
  constexpr int kAhead = 16;
  const Index most = Index{count_of(keys_)} + count;
  if (2 * most > static_cast<Index>(slots_.size())) make_room(2 * most);
  for (int i = 0; i < count; ++i) {
    if (i + kAhead < count) __builtin_prefetch(&slots_[home(keys[i + kAhead])]);
    int& slot = slot_of(keys[i]);
    if (slot < 0) {
      slot = count_of(keys_);
      keys_.push_back(keys[i]);
    }
    numbers[i] = slot;
  }
}

}  // namespace marginsfast
