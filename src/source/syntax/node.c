/* Steps from one node of a syntax tree to another. A node's subtree follows it in the array, so its first
 * child is the next node, and its next sibling lies `size` nodes on. */
#include <string.h>

#include "source/syntax/tree.h"

bool node_is(const SyntaxNode *self, const char *kind) {
    return self && g_str_equal(self->kind, kind);
}

bool node_spells(const SyntaxNode *self, const char *text) {
    return self && strlen(text) == self->end - self->start && memcmp(self->text, text, strlen(text)) == 0;
}

bool node_same_text(const SyntaxNode *self, const SyntaxNode *other) {
    return self && other && self->end - self->start == other->end - other->start &&
           memcmp(self->text, other->text, self->end - self->start) == 0;
}

char *node_text(const SyntaxNode *self) {
    return self ? g_strndup(self->text, self->end - self->start) : NULL;
}

const SyntaxNode *node_parent(const SyntaxNode *self) {
    return self && self->parent_distance ? self - self->parent_distance : NULL;
}

const SyntaxNode *node_field(const SyntaxNode *self, const char *field) {
    if (self) {
        NODE_EACH_CHILD (child, self) {
            if (g_str_equal(child->field, field)) {
                return child;
            }
        }
    }
    return NULL;
}

const SyntaxNode *node_child_of_kind(const SyntaxNode *self, const char *kind) {
    if (self) {
        NODE_EACH_CHILD (child, self) {
            if (node_is(child, kind)) {
                return child;
            }
        }
    }
    return NULL;
}

static const SyntaxNode *first_named_from(const SyntaxNode *child, const SyntaxNode *parent) {
    while (node_contains(parent, child) && (!child->is_named || child->is_extra)) {
        child += child->size;
    }
    return node_contains(parent, child) ? child : NULL;
}

const SyntaxNode *node_next(const SyntaxNode *self) {
    return self ? first_named_from(self + self->size, node_parent(self)) : NULL;
}

const SyntaxNode *node_child(const SyntaxNode *self, unsigned index) {
    const SyntaxNode *child = self ? first_named_from(self + 1, self) : NULL;
    for (; child && index; index--) {
        child = node_next(child);
    }
    return child;
}

const SyntaxNode *node_enclosing(const SyntaxNode *self, SyntaxTags tags) {
    do {
        self = node_parent(self);
    } while (self && !(self->tags & tags));
    return self;
}

const SyntaxNode *node_find(const SyntaxNode *self, SyntaxTags tags) {
    if (self) {
        NODE_EACH (node, self) {
            if (node->tags & tags) {
                return node;
            }
        }
    }
    return NULL;
}
