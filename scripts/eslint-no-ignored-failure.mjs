// An ESLint rule. tflo returns expected failures instead of throwing them, so a call whose result is dropped
// would hide one.

export default {
  meta: {
    type: 'problem',
    schema: [],
    messages: { ignored: 'This may be a Failure. Handle it, or discard it with `void` and say why.' },
  },
  create(context) {
    const services = context.sourceCode.parserServices;
    return {
      'ExpressionStatement > :matches(AwaitExpression, CallExpression)'(node) {
        const type = services.getTypeAtLocation(node);
        const members = type.isUnion() ? type.types : [type];
        if (members.some((member) => member.getSymbol()?.name === 'Failure')) {
          context.report({ node, messageId: 'ignored' });
        }
      },
    };
  },
};
