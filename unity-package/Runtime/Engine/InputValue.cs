using System;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Tickchart
{
    /// <summary>The value that the inspector gives an input. An enum is kept by name, so that it survives reordering.</summary>
    [Serializable]
    internal sealed class InputValue
    {
        public string Name = "";

        [SerializeField] private DataType type;
        [SerializeField] private double number;
        [SerializeField] private string text = "";
        [SerializeField] private Vector3 vector;
        [SerializeField] private Object target;

        public Value Value
        {
            get => type switch
            {
                DataType.Bool => (Value)(number != 0),
                DataType.Int => (Value)(int)number,
                DataType.Float => (Value)number,
                DataType.Entity => (Value)target,
                DataType.Vec2 => (Value)new Vector2(vector.x, vector.y),
                DataType.Vec3 => (Value)vector,
                _ => (Value)text,
            };
            set
            {
                type = value.Type;
                number = type == DataType.Bool ? ((bool)value ? 1 : 0) : Value.Fits(type, DataType.Float) ? (double)value : 0;
                text = type == DataType.String ? (string)value : "";
                target = type == DataType.Entity ? (Object)value : null;
                if (type == DataType.Vec2) vector = new Vector3(((Vector2)value).x, ((Vector2)value).y, 0);
                if (type == DataType.Vec3) vector = (Vector3)value;
            }
        }
    }
}
