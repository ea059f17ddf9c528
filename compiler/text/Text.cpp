#include "compiler/text/Text.h"

#include <fmt/ranges.h>

namespace trisect::text {
namespace {

/// One that isn't closed ends with its line, so that a stray quote hides no more than that.
size_t stringLength(StringRef text) {
  size_t end = 1;
  while (end < text.size() && text[end] != '"' && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return std::min(end + text.substr(end).starts_with("\""), text.size());
}

StringRef skipSpace(StringRef text) {
  // `ltrim` makes a table of its characters on each call, which costs more than a token does.
  auto isSpace = [](char c) { return llvm::isSpace(c); };
  text = text.drop_while(isSpace);
  while (text.starts_with("//") || text.starts_with(";"))
    text = text.substr(text.find('\n')).drop_while(isSpace);
  return text;
}

bool isSigil(char c) { return c == '%' || c == '@' || c == '#' || c == '!' || c == '^'; }

StringRef keyOf(StringRef entry) { return entry.split(" = ").first.trim('"'); }

} // namespace

StringRef takeToken(StringRef &text) {
  text = skipSpace(text);
  size_t end = !text.empty() && isSigil(text.front()) ? 1 : 0;
  if (text.substr(end).starts_with("\"")) {
    end += stringLength(text.substr(end));
  } else {
    while (end < text.size() && (isNameCharacter(text[end]) || text[end] == '-'))
      ++end;
  }
  StringRef token = text.take_front(std::max<size_t>(end, 1));
  text = text.substr(token.size());
  return token;
}

bool takePhrase(StringRef &text, StringRef phrase) {
  StringRef rest = text;
  while (!phrase.empty())
    if (takeToken(rest).trim('"') != takeToken(phrase).trim('"'))
      return false;
  text = rest;
  return true;
}

std::vector<StringRef> afterEach(StringRef text, StringRef phrase) {
  std::vector<StringRef> found;
  StringRef first = takeToken(phrase).trim('"');
  // A search for characters is far quicker than making tokens, and most often finds nothing.
  if (!text.contains(first))
    return found;
  while (!text.empty())
    if (takeToken(text).trim('"') == first && takePhrase(text, phrase))
      found.push_back(text);
  return found;
}

std::string editTokens(StringRef text, const TokenEdit &edit) {
  std::string result;
  while (!text.empty()) {
    StringRef rest = skipSpace(text);
    result += text.drop_back(rest.size());
    text = rest;
    std::optional<std::string> replacement = edit(rest);
    if (!replacement) {
      result += takeToken(text);
      continue;
    }
    assert(rest.size() < text.size() && "an edit removes what it replaces");
    if (replacement->empty() && result.ends_with(' '))
      result.pop_back();
    result += *replacement;
    text = rest;
  }
  return result;
}

/// A bracket closes its own kind, and gives up on any weaker kind that is open inside that. So the
/// `<` in `{ 1 << 3 }` and the `>` in `<(a > b)>` do no harm, and nor does a `(` that a cut left
/// open inside braces.
size_t groupLength(StringRef text) {
  constexpr StringRef openers = "<[({", closers = ">])}";
  llvm::SmallVector<size_t> open;
  size_t end = 0;
  while (end < text.size() && (end == 0 || !open.empty())) {
    StringRef rest = text.substr(end);
    if (rest.starts_with("\"")) {
      end += stringLength(rest);
    } else if (rest.starts_with("//")) {
      end += rest.split('\n').first.size();
    } else if (rest.starts_with("->")) {
      end += 2;
    } else {
      ++end;
      size_t opens = openers.find(rest.front()), closes = closers.find(rest.front());
      if (opens != StringRef::npos)
        open.push_back(opens);
      while (closes != StringRef::npos && !open.empty() && open.back() <= closes)
        if (open.pop_back_val() == closes)
          break;
    }
  }
  return end;
}

StringRef takeGroup(StringRef &text) {
  size_t length = groupLength(text);
  StringRef inside = text.slice(1, length - 1);
  text = text.substr(length);
  return inside;
}

StringRef upTo(StringRef text, char end) {
  size_t length = 0;
  while (length < text.size() && text[length] != end)
    length += groupLength(text.substr(length));
  return text.take_front(length);
}

std::vector<StringRef> splitList(StringRef text) {
  std::vector<StringRef> items;
  while (!text.trim().empty()) {
    StringRef item = upTo(text, ',');
    items.push_back(item.trim());
    text = text.substr(item.size() + 1);
  }
  return items;
}

bool mentions(StringRef text, StringRef word) {
  for (size_t at; !word.empty() && (at = text.find(word)) != StringRef::npos;) {
    text = text.substr(at + word.size());
    if (text.empty() || !isNameCharacter(text.front()))
      return true;
  }
  return false;
}

std::vector<int64_t> numbersIn(StringRef list) {
  std::vector<int64_t> numbers;
  for (StringRef item : splitList(list))
    item.consumeInteger(10, numbers.emplace_back());
  return numbers;
}

std::string listOf(const std::vector<int64_t> &numbers) {
  return fmt::to_string(fmt::join(numbers, ", "));
}

std::string editLists(StringRef text, StringRef key,
                      const std::function<std::string(StringRef)> &edit) {
  std::string result, head = key.str() + " = [";
  for (size_t at; (at = text.find(head)) != StringRef::npos;) {
    result.append(text.take_front(at + head.size()));
    text = text.substr(at + head.size() - 1);
    result += edit(takeGroup(text)) + "]";
  }
  return result.append(text);
}

StringRef entryOf(StringRef dictionary, StringRef key) {
  for (StringRef entry : splitList(dictionary))
    if (keyOf(entry) == key)
      return entry.split(" = ").second;
  return {};
}

std::string withEntry(StringRef dictionary, StringRef key, StringRef value) {
  std::vector<StringRef> entries = splitList(dictionary);
  std::erase_if(entries, [&](StringRef entry) { return keyOf(entry) == key; });
  std::string added = (key.contains('-') ? "\"" + key + "\"" : key).str() + " = " + value.str();
  if (!value.empty())
    entries.emplace_back(added);
  return llvm::join(entries, ", ");
}

} // namespace trisect::text
