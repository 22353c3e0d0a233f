exports.render = (notes) => notes.map((note) => `- ${note.text}`).join('\n');
