// How a Tree's leaves and nodes split and merge.

#include <numeric>

#include "winnow/containers/tree.h"

namespace winnow {
namespace {

// However long its records, a leaf may hold this many, so that they share the cost of its place in a node.
constexpr std::size_t kFewRecords = 8;

}  // namespace

Tree::~Tree() {
  while (discard_some()) {
  }
}

bool Tree::discard_some() {
  const std::size_t count = std::min<std::size_t>(size_, 256);
  observer_ = nullptr;
  erase(size_ - count, count);
  return size_ > 0;
}

const RunSlot* Tree::holder_of(const Cursor& cursor) const {
  return height_ == 0 ? &root_.leaf : &cursor.nodes_[0]->children[0].leaf;
}

void Tree::add_to_counts(const Cursor& cursor, std::uint64_t change) {
  size_ += change;
  for (std::size_t level = 0; level < height_; ++level) cursor.nodes_[level]->counts[cursor.children_[level]] += change;
}

void Tree::put(Cursor& cursor, const Record& record, bool replaces) {
  RunSlot& leaf = *cursor.leaf_;
  Edge edge = cursor.at_end() ? Edge::Back : Edge::None;
  std::size_t removed = 0;
  if (replaces) {
    const Run::Iterator old = cursor.run().at_offset(cursor.offset_);
    removed = old.size();
    old.release(account_);
  } else {
    if (size_ == 0) leaves_ = 1;
    add_to_counts(cursor, 1);
  }

  if (cursor.index_ == 0 && !replaces) {
    // The record is the first of a subtree, whose prefix it may be below.
    std::size_t level = 0;
    while (level < height_ && cursor.children_[level] == 0) ++level;
    if (level == height_) {
      edge = Edge::Front;
    } else if (is_sorted()) {
      sorted(*cursor.nodes_[level]).set_prefix(cursor.children_[level], traits_.prefix_of(record));
    }
  }

  const std::size_t count = leaf.count() + (replaces ? 0 : 1);
  char* gap = leaf.splice(account_, holder_of(cursor), cursor.offset_, removed, Run::size_of(record, &account_), count);
  Run::write(gap, record, &account_);
  if (count > kLeafRecords || (count > kFewRecords && leaf.size() > traits_.leaf_bytes)) split_leaf(cursor, edge);
}

// Growth at an edge of the tree leaves full leaves and nodes behind it.
void Tree::split_leaf(const Cursor& cursor, Edge edge) {
  RunSlot& left = *cursor.leaf_;
  const std::size_t kept = edge == Edge::Front ? 1 : edge == Edge::Back ? left.count() - 1 : left.count() / 2;
  const Run run = cursor.run();
  const Run::Iterator middle = Run::advanced(run.begin(), kept);
  const std::size_t offset = run.offset_of(middle);

  Branch right{{}, left.count() - kept, is_sorted() ? traits_.prefix_of(*middle) : SortPrefix(), cursor.leaf_id()};
  right.child.leaf.append(account_, holder_of(cursor), run.bytes().substr(offset), right.count);
  left.splice(account_, holder_of(cursor), offset, left.size() - offset, 0, kept);
  ++leaves_;
  add_branch(cursor, 0, right, edge);
}

// The branch was split off the cursor's child at this level, and goes after it.
void Tree::add_branch(const Cursor& cursor, std::size_t level, const Branch& branch, Edge edge) {
  if (level == height_) {
    Node& root = make_node();
    insert_branch(root, level, 0, {root_, size_ - branch.count, {}, kRootLeaf});
    insert_branch(root, level, 1, branch);
    root_.node = &root;
    ++height_;
    return;
  }

  Node& node = *cursor.nodes_[level];
  const std::size_t at = cursor.children_[level] + 1U;
  node.counts[at - 1] -= branch.count;
  if (node.size < kFanout) {
    insert_branch(node, level, at, branch);
    return;
  }

  const std::size_t kept = edge == Edge::None ? kFanout / 2 : at;
  Node& right = make_node();
  move_branches(node, kept, right, level);
  if (at < kept || edge == Edge::Front) insert_branch(node, level, at, branch);
  else insert_branch(right, level, at - kept, branch);
  const std::uint64_t count =
      std::accumulate(right.counts.begin(), right.counts.begin() + right.size, std::uint64_t{0});
  add_branch(cursor, level + 1, {{.node = &right}, count, is_sorted() ? sorted(right).prefix(0) : SortPrefix(), 0},
             edge);
}

template <typename Shift>
void Tree::for_each_array(Node& node, Shift shift) {
  shift(node.labels);
  shift(node.children);
  shift(node.counts);
  if (!is_sorted()) return;
  shift(sorted(node).majors);
  shift(sorted(node).minors);
}

void Tree::insert_branch(Node& node, std::size_t level, std::size_t at, const Branch& branch) {
  std::uint64_t labels_in_use = 0;
  for (std::size_t child = 0; child < node.size; ++child) labels_in_use |= std::uint64_t{1} << node.labels[child];

  ++node.size;
  for_each_array(node, [&](auto& array) { std::shift_right(array.begin() + at, array.begin() + node.size, 1); });
  node.labels[at] = static_cast<std::uint8_t>(std::countr_one(labels_in_use));
  node.children[at] = branch.child;
  node.counts[at] = branch.count;
  if (is_sorted()) sorted(node).set_prefix(at, branch.prefix);

  if (level > 0) {
    branch.child.node->parent = &node;
  } else {
    branch.child.leaf.set_holder(account_, &node.children[0].leaf);
    announce(branch.child.leaf, branch.known_as, id_of(node, at));
  }
}

void Tree::move_branches(Node& from, std::size_t first, Node& to, std::size_t level) {
  for (std::size_t at = first; at < from.size; ++at) {
    const SortPrefix prefix = is_sorted() ? sorted(from).prefix(at) : SortPrefix();
    insert_branch(to, level, to.size, {from.children[at], from.counts[at], prefix, id_of(from, at)});
  }
  from.size = first;
}

void Tree::remove_branch(Node& node, std::size_t at) {
  for_each_array(node, [&](auto& array) { std::shift_left(array.begin() + at, array.begin() + node.size, 1); });
  --node.size;
}

void Tree::erase(std::size_t rank, std::size_t count) {
  while (count > 0) {
    const Cursor cursor = at(rank);
    const std::size_t in_leaf = std::min(count, cursor.leaf_->count() - cursor.index_);
    erase_in_leaf(cursor, in_leaf);
    count -= in_leaf;
  }
}

void Tree::erase_in_leaf(const Cursor& cursor, std::size_t count) {
  RunSlot& leaf = *cursor.leaf_;
  const Run run = cursor.run();
  Run::Iterator end = run.at_offset(cursor.offset_);
  for (std::size_t i = 0; i < count; ++i, ++end) end.release(account_);
  leaf.splice(account_, holder_of(cursor), cursor.offset_, run.offset_of(end) - cursor.offset_, 0,
              leaf.count() - count);
  add_to_counts(cursor, -count);
  if (leaf.count() == 0) --leaves_;
  tidy_up(cursor);
}

// Merges only what leaves room to grow, so that one record cannot make a pair split and merge in turn.
bool Tree::merge_children(Node& node, std::size_t level, std::size_t left) {
  const std::size_t right = left + 1;
  if (level == 0) {
    RunSlot& kept = node.children[left].leaf;
    RunSlot& gone = node.children[right].leaf;
    const std::size_t count = kept.count() + gone.count();
    const bool is_large = kept.size() + gone.size() > traits_.leaf_bytes * 3 / 4;
    if (count > (is_large ? kFewRecords : kLeafRecords) * 3 / 4) return false;
    announce(gone, id_of(node, right), id_of(node, left));
    kept.append(account_, &node.children[0].leaf, gone.run(account_).bytes(), gone.count());
    gone.release_block(account_);
    --leaves_;
  } else {
    Node& kept = *node.children[left].node;
    Node& gone = *node.children[right].node;
    if (kept.size + gone.size > kFanout * 3 / 4) return false;
    if (is_sorted()) sorted(gone).set_prefix(0, sorted(node).prefix(right));
    move_branches(gone, 0, kept, level - 1);
    destroy_node(gone);
  }
  node.counts[left] += node.counts[right];
  remove_branch(node, right);
  return true;
}

void Tree::tidy_up(const Cursor& cursor) {
  for (std::size_t level = 0; level < height_; ++level) {
    Node& node = *cursor.nodes_[level];
    const std::size_t at = cursor.children_[level];
    if (node.counts[at] == 0) {
      if (level > 0) destroy_node(*node.children[at].node);
      remove_branch(node, at);
    } else if (!(at > 0 && merge_children(node, level, at - 1)) &&
               !(at + 1 < node.size && merge_children(node, level, at))) {
      break;
    }
  }

  while (height_ > 0 && root_.node->size == 1) {
    Node& old = *root_.node;
    root_ = old.children[0];
    if (--height_ == 0) {
      root_.leaf.set_holder(account_, &root_.leaf);
      announce(root_.leaf, id_of(old, 0), kRootLeaf);
    }
    destroy_node(old);
  }
}

void Tree::announce(const RunSlot& leaf, LeafId from, LeafId to) {
  if (observer_ != nullptr) observer_->records_moved(leaf.run(account_), from, to);
}

Tree::Node& Tree::make_node() {
  ++nodes_;
  return is_sorted() ? *account_.make<SortedNode>() : *account_.make<Node>();
}

void Tree::destroy_node(Node& node) {
  --nodes_;
  if (is_sorted()) account_.destroy(&sorted(node));
  else account_.destroy(&node);
}

}  // namespace winnow
