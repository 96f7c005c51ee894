#pragma once

#include <array>
#include <compare>

#include "winnow/containers/run.h"

namespace winnow {

// The leading bits of a record's place in a sorted tree: a record that sorts earlier never has a larger one.
struct SortPrefix {
  std::uint64_t major = 0;
  Uint128 minor = 0;

  auto operator<=>(const SortPrefix&) const = default;
};

// Names a leaf in six bytes, however its block moves.
using LeafId = std::uint64_t;
inline constexpr std::size_t kLeafIdBytes = 6;

// Lets an index point to the leaves of a tree.
class LeafObserver {
 public:
  virtual void records_moved(Run records, LeafId from, LeafId to) = 0;

 protected:
  ~LeafObserver() = default;
};

// A sequence of records with O(log n) access by rank and, if the caller keeps it sorted, by value.
//
// It is a B+tree whose leaves are runs, each in a block just large enough. A node knows how many records lie under
// each child, and a prefix that no record of that child is below and no record of an earlier child is above.
// Erasing keeps that true without any upkeep.
class Tree : Pinned {
  struct Node;
  static constexpr std::size_t kFanout = 32;
  static constexpr std::size_t kMostLevels = 12;

 public:
  struct Traits {
    std::size_t leaf_bytes;
    SortPrefix (*prefix_of)(const Record& record);  // Null if the tree is not sorted.
  };

  // A place before a record or after the last. Any change to the tree ends it.
  class Cursor {
   public:
    bool at_end() const { return offset_ == leaf_->size(); }
    Record record() const { return *run().at_offset(offset_); }
    std::size_t rank() const;
    LeafId leaf_id() const { return tree_->height_ == 0 ? kRootLeaf : tree_->id_of(*nodes_[0], children_[0]); }

   private:
    friend class Tree;

    explicit Cursor(const Tree& tree) : tree_(&tree) {}
    Run run() const { return leaf_->run(tree_->account_); }
    // Both stand at the start of that leaf, or return false if there is none.
    bool enter_next_leaf() { return enter_neighbour(1); }
    bool enter_previous_leaf() { return enter_neighbour(-1); }
    bool enter_neighbour(int direction);
    // Steps over the leaf's records for as long as skips(Iterator) is true.
    template <typename Skips>
    void skip_while(Skips skips) {
      const Run records = run();
      Run::Iterator at = records.begin();
      for (; at != records.end() && skips(at); ++at) ++index_;
      offset_ = records.offset_of(at);
    }

    const Tree* tree_;
    RunSlot* leaf_;
    std::size_t offset_ = 0;
    std::size_t index_ = 0;
    // The nodes on the way, from the leaf's parent up, and the child taken in each.
    std::array<Node*, kMostLevels> nodes_;
    std::array<std::uint8_t, kMostLevels> children_;
  };

  Tree(Account& account, const Traits& traits, LeafObserver* observer = nullptr)
      : account_(account), traits_(traits), observer_(observer) {}
  ~Tree();

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t leaf_count() const { return leaves_; }
  std::size_t node_count() const { return nodes_; }

  // `rank` may be size().
  Cursor at(std::size_t rank) const;
  // The first record for which is_before(Record) is false. It must be true of all with a prefix below `prefix`
  // and false of all above.
  template <typename IsBefore>
  Cursor seek(const SortPrefix& prefix, IsBefore is_before) const;

  void prefetch_parent_of(LeafId id) const;
  const RunSlot& leaf(LeafId id) const;
  // At the record of that leaf whose first part is `name`. There must be one.
  Cursor at(LeafId id, std::string_view name) const;

  // Call visit(Record) until it returns false. Backwards starts with the record before the cursor.
  template <typename Visit>
  void visit_forwards(Cursor from, Visit visit) const;
  template <typename Visit>
  void visit_backwards(Cursor from, Visit visit) const;

  // `record` must not be a view into the tree, and a replacement must sort as the record that it replaces.
  void insert(Cursor& before, const Record& record) { put(before, record, false); }
  void replace(Cursor& at, const Record& record) { put(at, record, true); }
  void insert(std::size_t rank, const Record& record) {
    Cursor before = at(rank);
    insert(before, record);
  }
  void erase(const Cursor& at) { erase_in_leaf(at, 1); }
  void erase(std::size_t rank, std::size_t count);

  // Frees some leaves, without telling the observer. Returns false when all is gone.
  bool discard_some();

 private:
  static constexpr std::size_t kLeafRecords = 32;
  static constexpr LeafId kRootLeaf = 0xff;

  union Child {
    RunSlot leaf{};
    Node* node;
  };

  // Each kind of figure is apart, so that a search or a sum reads few cache lines.
  struct Node {
    Node* parent = nullptr;
    std::size_t size = 0;
    std::array<std::uint8_t, kFanout> labels{};  // A leaf's id is its parent and its label there.
    std::array<Child, kFanout> children;
    std::array<std::uint64_t, kFanout> counts{};
  };

  struct SortedNode : Node {
    std::array<std::uint64_t, kFanout> majors{};
    std::array<std::array<char, sizeof(Uint128)>, kFanout> minors{};

    SortPrefix prefix(std::size_t child) const { return {majors[child], load<Uint128>(minors[child].data())}; }
    void set_prefix(std::size_t child, const SortPrefix& prefix) {
      majors[child] = prefix.major;
      store(minors[child].data(), prefix.minor);
    }
    // The last child whose prefix is below `wanted`. The first child's counts as lowest.
    std::size_t last_below(const SortPrefix& wanted) const;
  };

  // What a node holds about one child.
  struct Branch {
    Child child;
    std::uint64_t count;
    SortPrefix prefix;
    LeafId known_as;
  };

  enum class Edge : std::uint8_t { None, Front, Back };

  static SortedNode& sorted(Node& node) { return static_cast<SortedNode&>(node); }
  bool is_sorted() const { return traits_.prefix_of != nullptr; }
  LeafId id_of(const Node& node, std::size_t child) const {
    return account_.heap().ref_of(&node) << 8 | node.labels[child];
  }
  Node& parent_of(LeafId id) const { return *reinterpret_cast<Node*>(account_.heap().block_at(id >> 8)); }
  Record first_record(Child child, std::size_t level) const;

  // In tree_edit.cpp.
  const RunSlot* holder_of(const Cursor& cursor) const;
  void add_to_counts(const Cursor& cursor, std::uint64_t change);
  void put(Cursor& cursor, const Record& record, bool replaces);
  void split_leaf(const Cursor& cursor, Edge edge);
  void add_branch(const Cursor& cursor, std::size_t level, const Branch& branch, Edge edge);
  void insert_branch(Node& node, std::size_t level, std::size_t at, const Branch& branch);
  void move_branches(Node& from, std::size_t first, Node& to, std::size_t level);
  void remove_branch(Node& node, std::size_t at);
  template <typename Shift>
  void for_each_array(Node& node, Shift shift);
  void erase_in_leaf(const Cursor& cursor, std::size_t count);
  bool merge_children(Node& node, std::size_t level, std::size_t left);
  void tidy_up(const Cursor& cursor);
  void announce(const RunSlot& leaf, LeafId from, LeafId to);
  Node& make_node();
  void destroy_node(Node& node);

  Account& account_;
  const Traits& traits_;
  LeafObserver* observer_;
  mutable Child root_;
  std::size_t size_ = 0;
  std::uint32_t height_ = 0;  // Levels of nodes above the leaves.
  std::uint32_t nodes_ = 0;
  std::size_t leaves_ = 0;
};

template <typename IsBefore>
Tree::Cursor Tree::seek(const SortPrefix& prefix, IsBefore is_before) const {
  Cursor cursor(*this);
  Child* child = &root_;
  for (std::size_t level = height_; level-- > 0;) {
    SortedNode& node = sorted(*child->node);
    std::size_t taken = node.last_below(prefix);
    // Where the prefixes cannot tell, the children's first records do.
    std::size_t tied = taken;
    while (tied + 1 < node.size && node.majors[tied + 1] == prefix.major && node.prefix(tied + 1) == prefix) ++tied;
    while (taken < tied) {
      const std::size_t middle = (taken + tied + 1) / 2;
      if (is_before(first_record(node.children[middle], level))) taken = middle;
      else tied = middle - 1;
    }
    cursor.nodes_[level] = &node;
    cursor.children_[level] = static_cast<std::uint8_t>(taken);
    child = &node.children[taken];
  }

  cursor.leaf_ = &child->leaf;
  cursor.leaf_->prefetch_run(account_);
  cursor.skip_while([&](Run::Iterator at) { return is_before(*at); });
  if (cursor.at_end()) cursor.enter_next_leaf();
  return cursor;
}

template <typename Visit>
void Tree::visit_forwards(Cursor from, Visit visit) const {
  do {
    const Run run = from.run();
    for (Run::Iterator at = run.at_offset(from.offset_); at != run.end(); ++at) {
      if (!visit(*at)) return;
    }
  } while (from.enter_next_leaf());
}

template <typename Visit>
void Tree::visit_backwards(Cursor from, Visit visit) const {
  for (std::size_t count = from.index_; from.run().visit_backwards<kLeafRecords>(count, visit);) {
    if (!from.enter_previous_leaf()) return;
    count = from.leaf_->count();
  }
}

}  // namespace winnow
