// Finding places in a Tree.

#include "winnow/containers/tree.h"

#include <numeric>

namespace winnow {
namespace {

template <typename Labels>
std::size_t child_labelled(const Labels& labels, LeafId id) {
  return static_cast<std::size_t>(
      static_cast<const std::uint8_t*>(std::memchr(labels.data(), static_cast<std::uint8_t>(id), labels.size())) -
      labels.data());
}

}  // namespace

std::size_t Tree::SortedNode::last_below(const SortPrefix& wanted) const {
  // Counting reads the array in order and takes no branch, which beats halving at this size.
  std::size_t below = 0;
  std::size_t not_above = 0;
  for (std::size_t child = 1; child < size; ++child) {
    below += majors[child] < wanted.major ? 1U : 0U;
    not_above += majors[child] <= wanted.major ? 1U : 0U;
  }
  if (below == not_above) return below;
  const std::size_t first_tied = below + 1;
  for (std::size_t child = first_tied; child <= not_above; ++child)
    below += prefix(child).minor < wanted.minor ? 1U : 0U;
  return below;
}

std::size_t Tree::Cursor::rank() const {
  std::size_t rank = index_;
  for (std::size_t level = 0; level < tree_->height_; ++level) {
    rank = std::accumulate(nodes_[level]->counts.begin(), nodes_[level]->counts.begin() + children_[level], rank);
  }
  return rank;
}

bool Tree::Cursor::enter_neighbour(int direction) {
  const auto step = static_cast<std::size_t>(direction);
  std::size_t level = 0;
  while (level < tree_->height_ && children_[level] + step >= nodes_[level]->size) ++level;
  if (level == tree_->height_) return false;

  children_[level] = static_cast<std::uint8_t>(children_[level] + step);
  for (; level > 0; --level) {
    Node* below = nodes_[level - 1] = nodes_[level]->children[children_[level]].node;
    children_[level - 1] = static_cast<std::uint8_t>(direction > 0 ? 0 : below->size - 1);
  }
  leaf_ = &nodes_[0]->children[children_[0]].leaf;
  offset_ = index_ = 0;
  if (const std::size_t next = children_[0] + step; next < nodes_[0]->size) {
    nodes_[0]->children[next].leaf.prefetch_run(tree_->account_);
  }
  return true;
}

// Counting from the nearer end makes both ends of the tree cheap.
Tree::Cursor Tree::at(std::size_t rank) const {
  Cursor cursor(*this);
  Child* child = &root_;
  std::size_t total = size_;
  for (std::size_t level = height_; level-- > 0;) {
    Node& node = *child->node;
    std::size_t taken = 0;
    if (rank < total / 2) {
      while (rank >= node.counts[taken]) rank -= node.counts[taken++];
    } else {
      for (taken = node.size; (total -= node.counts[--taken]) > rank;) {
      }
      rank -= total;
    }
    total = node.counts[taken];
    cursor.nodes_[level] = &node;
    cursor.children_[level] = static_cast<std::uint8_t>(taken);
    child = &node.children[taken];
  }

  cursor.leaf_ = &child->leaf;
  cursor.index_ = rank;
  if (rank == total) {
    cursor.offset_ = cursor.leaf_->size();
  } else if (rank > 0) {
    cursor.leaf_->prefetch_run(account_);
    cursor.offset_ = cursor.run().offset_of(Run::advanced(cursor.run().begin(), rank));
  }
  return cursor;
}

void Tree::prefetch_parent_of(LeafId id) const {
  if (id != kRootLeaf) prefetch_lines(bytes_of(parent_of(id)));
}

const RunSlot& Tree::leaf(LeafId id) const {
  if (id == kRootLeaf) return root_.leaf;
  const Node& parent = parent_of(id);
  return parent.children[child_labelled(parent.labels, id)].leaf;
}

Tree::Cursor Tree::at(LeafId id, std::string_view name) const {
  Cursor cursor(*this);
  cursor.leaf_ = &root_.leaf;
  if (id != kRootLeaf) {
    Node* node = cursor.nodes_[0] = &parent_of(id);
    cursor.children_[0] = static_cast<std::uint8_t>(child_labelled(node->labels, id));
    cursor.leaf_ = &node->children[cursor.children_[0]].leaf;
    for (std::size_t level = 1; level < height_; ++level, node = node->parent) {
      std::uint8_t child = 0;
      while (node->parent->children[child].node != node) ++child;
      cursor.nodes_[level] = node->parent;
      cursor.children_[level] = child;
    }
  }
  cursor.skip_while([&](Run::Iterator at) { return !at.is_named(name); });
  return cursor;
}

Record Tree::first_record(Child child, std::size_t level) const {
  for (; level > 0; --level) child = child.node->children[0];
  return *child.leaf.run(account_).begin();
}

}  // namespace winnow
