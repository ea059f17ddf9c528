#include "exec/ordering/AddressSet.h"

namespace trisect::ordering {

void AddressSet::turnTo(uint64_t number) {
  std::unique_ptr<Page> &page = pages[number];
  if (!page)
    page = std::make_unique<Page>();
  lastNumber = number;
  last = page.get();
}

bool AddressSet::insert(const AddressSet &other) {
  bool grew = false;
  for (const auto &[number, page] : other.pages) {
    turnTo(number);
    uint64_t added = 0;
    for (size_t i = 0; i < page->size(); ++i) {
      added |= (*page)[i] & ~(*last)[i];
      (*last)[i] |= (*page)[i];
    }
    grew |= added != 0;
  }
  return grew;
}

void AddressSet::take(AddressSet &other) {
  for (auto &[number, page] : other.pages)
    if (auto [own, isNew] = pages.try_emplace(number, std::move(page)); !isNew)
      for (size_t i = 0; i < page->size(); ++i)
        (*own->second)[i] |= (*page)[i];
  other = {};
}

void AddressSet::insertIntersection(const AddressSet &a, const AddressSet &b) {
  for (const auto &[number, page] : a.pages)
    if (auto other = b.pages.find(number); other != b.pages.end())
      for (uint64_t i = 0; i < page->size(); ++i)
        insertInLine(number * pageBytes + i * lineBytes, (*page)[i] & (*other->second)[i]);
}

void AddressSet::insertDifference(const AddressSet &a, const AddressSet &b) {
  a.forEachLine([&](uint64_t line, uint64_t bits) { insertInLine(line, bits & ~b.lineAt(line)); });
}

} // namespace trisect::ordering
