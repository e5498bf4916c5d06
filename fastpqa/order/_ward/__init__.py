"""What `fastpqa.linkage` is made of: Ward's tree in O(n d) memory, and its checked input."""
