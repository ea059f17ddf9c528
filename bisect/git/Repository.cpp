#include "bisect/git/Repository.h"

#include "bisect/git/Libgit2.h"

#include <algorithm>
#include <unordered_map>

namespace trisect::bisect {
namespace {

constexpr size_t shortHashLength = 10;

git_oid oidOf(const std::string &hash) {
  git_oid oid;
  git_oid_fromstr(&oid, hash.c_str());
  return oid;
}

Revision describe(git_commit *commit) {
  std::string hash = git_oid_tostr_s(git_commit_id(commit));
  const char *subject = git_commit_summary(commit);
  return {hash, hash.substr(0, shortHashLength), subject ? subject : ""};
}

} // namespace

struct Repository::Handle {
  bool fetchesOnDemand() const {
    Owned<git_config, git_config_free> config;
    auto isForAnySize = [](const git_config_entry *entry, void *) {
      return static_cast<int>(!std::string_view(entry->value).starts_with("blob:limit"));
    };
    return git_repository_config(config.out(), repository) == 0 &&
           git_config_foreach_match(config, "^remote\\..*\\.partialclonefilter$", isForAnySize,
                                    nullptr) > 0;
  }

  /// Whatever can't be found may well be what the clone left out.
  [[noreturn]] void fail(std::string cause) const {
    if (git_repository_is_shallow(repository) == 1)
      cause +=
          "; this is a shallow clone, and `git fetch --unshallow` gets the rest of its history";
    else if (fetchesOnDemand())
      cause += "; this is a partial clone, and `git fetch --refetch --no-filter` gets the rest of "
               "its files";
    throw BadInput({name}, cause);
  }

  void check(int status) const {
    if (status < 0)
      fail("can't read the history: " + lastGitError());
  }

  OwnedCommit commit(const git_oid &oid) const {
    OwnedCommit found;
    check(git_commit_lookup(found.out(), repository, &oid));
    return found;
  }

  OwnedTree tree(const git_oid &commitId) const {
    OwnedTree found;
    check(git_commit_tree(found.out(), commit(commitId)));
    return found;
  }

  /// The id of a file or folder in the tree. Empty if there is none.
  std::string entryId(git_tree *root, const fs::path &path) const {
    if (path.empty())
      return git_oid_tostr_s(git_tree_id(root));
    Owned<git_tree_entry, git_tree_entry_free> entry;
    int status = git_tree_entry_bypath(entry.out(), root, path.c_str());
    if (status == GIT_ENOTFOUND)
      return "";
    check(status);
    return git_oid_tostr_s(git_tree_entry_id(entry));
  }

  bool differ(git_tree *one, git_tree *other, std::string pattern) const {
    // libgit2's diff reads even the folders that are the same, which LLVM has too many of.
    size_t wildcard = pattern.find_first_of("*?[");
    fs::path fixed = pattern.substr(0, wildcard);
    if (wildcard != std::string::npos || !fixed.has_filename())
      fixed = fixed.parent_path();
    if (entryId(one, fixed) == entryId(other, fixed))
      return false;
    if (wildcard == std::string::npos)
      return true;
    char *patterns[] = {pattern.data()};
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.pathspec = {patterns, 1};
    Owned<git_diff, git_diff_free> diff;
    check(git_diff_tree_to_tree(diff.out(), repository, one, other, &options));
    return git_diff_num_deltas(diff) > 0;
  }

  bool touches(const git_oid &parent, const git_oid &child,
               const std::vector<std::string> &paths) const {
    return paths.empty() || std::ranges::any_of(paths, [&](const fs::path &path) {
             return differ(tree(parent), tree(child), path.lexically_normal());
           });
  }

  std::string name;
  OwnedRepository repository;
};

Repository::Repository(const fs::path &folder) : named(folder), handle(std::make_unique<Handle>()) {
  startLibgit2();
  handle->name = folder;
  if (git_repository_open_ext(handle->repository.out(), folder.c_str(), 0, nullptr) < 0)
    throw BadInput({folder}, "can't open it as a git repository: " + lastGitError());
}

Repository::~Repository() = default;

fs::path Repository::storage() const {
  return fs::canonical(git_repository_commondir(handle->repository));
}

Revision Repository::resolve(const std::string &name) const {
  OwnedObject object, commit;
  int status = git_revparse_single(object.out(), handle->repository, name.c_str());
  if (status == GIT_EAMBIGUOUS)
    throw BadInput({named}, fmt::format("the revision '{}' is ambiguous", name));
  if (status < 0)
    handle->fail(fmt::format("unknown revision '{}'", name));
  if (git_object_peel(commit.out(), object, GIT_OBJECT_COMMIT) < 0)
    throw BadInput({named}, fmt::format("'{}' is not a commit", name));
  return describe(handle->commit(*git_object_id(commit)));
}

Revision Repository::mergeBase(const Revision &one, const Revision &other) const {
  git_oid base, first = oidOf(one.id), second = oidOf(other.id);
  if (git_merge_base(&base, handle->repository, &first, &second) < 0)
    handle->fail(fmt::format("can't find an ancestor that {} and {} share", one.name, other.name));
  return describe(handle->commit(base));
}

std::optional<Revision> Repository::firstParent(const Revision &commit) const {
  OwnedCommit child = handle->commit(oidOf(commit.id));
  if (git_commit_parentcount(child) == 0)
    return std::nullopt;
  return describe(handle->commit(*git_commit_parent_id(child, 0)));
}

History Repository::between(const Revision &older, const Revision &newer,
                            const HistoryFilter &filter) const {
  git_oid from = oidOf(older.id), to = oidOf(newer.id), oid;
  Owned<git_revwalk, git_revwalk_free> walk;
  handle->check(git_revwalk_new(walk.out(), handle->repository));
  handle->check(git_revwalk_sorting(walk, GIT_SORT_TOPOLOGICAL | GIT_SORT_TIME | GIT_SORT_REVERSE));
  if (filter.followsFirstParent)
    handle->check(git_revwalk_simplify_first_parent(walk));
  handle->check(git_revwalk_push(walk, &to));
  handle->check(git_revwalk_hide(walk, &from));

  History history{{{older}}};
  // The nodes that stand for each commit: itself, or its nearest ancestors that the filter keeps.
  std::unordered_map<std::string, std::vector<size_t>> nearest;
  for (int status; (status = git_revwalk_next(&oid, walk)) != GIT_ITEROVER;) {
    handle->check(status);
    OwnedCommit commit = handle->commit(oid);
    History::Node node{describe(commit)};
    unsigned parents = git_commit_parentcount(commit);
    if (parents == 0 && git_repository_is_shallow(handle->repository) == 1)
      handle->fail("the history ends at " + node.revision.name);
    bool touchesPaths = true;
    for (unsigned i = 0; i < (filter.followsFirstParent ? std::min(parents, 1U) : parents); ++i) {
      const git_oid *parent = git_commit_parent_id(commit, i);
      for (size_t each : nearest[git_oid_tostr_s(parent)])
        if (std::ranges::find(node.parents, each) == node.parents.end())
          node.parents.push_back(each);
      touchesPaths &= handle->touches(*parent, oid, filter.paths);
    }
    if (touchesPaths || node.revision.id == newer.id) {
      nearest[node.revision.id] = {history.size()};
      history.nodes.push_back(std::move(node));
    } else {
      nearest[node.revision.id] = node.parents;
    }
  }
  return history;
}

std::string Repository::treeOf(const Revision &commit) const {
  return git_oid_tostr_s(git_commit_tree_id(handle->commit(oidOf(commit.id))));
}

std::optional<std::string> Repository::fileAt(const Revision &commit,
                                              const std::string &path) const {
  std::string id = handle->entryId(handle->tree(oidOf(commit.id)), path);
  if (id.empty())
    return std::nullopt;
  git_oid oid = oidOf(id);
  Owned<git_blob, git_blob_free> blob;
  handle->check(git_blob_lookup(blob.out(), handle->repository, &oid));
  return std::string(static_cast<const char *>(git_blob_rawcontent(blob)), git_blob_rawsize(blob));
}

std::vector<std::string> Repository::filesMissingAt(const Revision &commit) const {
  struct Walk {
    Owned<git_odb, git_odb_free> objects;
    std::vector<std::string> missing;
  } walk;
  handle->check(git_repository_odb(walk.objects.out(), handle->repository));
  auto visit = [](const char *folder, const git_tree_entry *entry, void *state) {
    Walk &walk = *static_cast<Walk *>(state);
    if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB &&
        !git_odb_exists(walk.objects, git_tree_entry_id(entry)))
      walk.missing.push_back(std::string(folder) + git_tree_entry_name(entry));
    return 0;
  };
  handle->check(git_tree_walk(handle->tree(oidOf(commit.id)), GIT_TREEWALK_PRE, visit, &walk));
  if (!walk.missing.empty() && handle->fetchesOnDemand())
    handle->fail(fmt::format("{} of {} has not been fetched", walk.missing.front(), commit.name));
  return std::move(walk.missing);
}

} // namespace trisect::bisect
